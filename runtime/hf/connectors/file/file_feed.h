// An input from a connector of text: files, a pipe or a command.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hf/connectors/feed.h"
#include "hf/connectors/file/log_file.h"
#include "hf/connectors/file/whole_files.h"
#include "hf/connectors/stream_options.h"
#include "hf/formats/csv/csv_layout.h"

namespace hf::host {

class FileFeed : public Feed {
 public:
  // `paths` is the expansion of options.path. With `resumable`, save() may be called.
  FileFeed(FeedContext& context, const Definition::Stream& stream, Pace pace, InputOptions options,
           std::vector<std::string> paths, bool resumable);

  int descriptor() const override { return reader_->stream().descriptor(); }
  bool stored() const override { return reader_->stream().stored(); }
  bool endless() const override { return options_.follow; }
  uint64_t bytes_read() const override { return bytes_before_ + reader_->stream().position(); }
  uint64_t bytes_in_all() const override { return bytes_in_all_; }
  void count_dealt(uint64_t items) override;

  void save(std::string& out) override;
  void save_addendum(std::string& out) override;
  void restore(io::ByteReader& in) override;
  void resume(io::ByteReader addendum) override;

 private:
  // The position is a count of items, not an offset: parsing up to it again also brings back the
  // header, the line number and the conventions learned, through gzip and UTF-16 alike.
  struct Position {
    std::vector<io::Fingerprint> files;
    size_t index = 0;
    bool stored = false;
    uint64_t items = 0, bad_rows = 0;
    io::Fingerprint read;  // Of a followed file.
  };

  // How far runs have come in one file.
  struct Progress {
    static constexpr uint64_t kUncounted = UINT64_MAX;

    std::string path = {};  // Absolute. Empty unless it is a regular file that is not followed.
    uint64_t inode = 0;
    io::Fingerprint content = {};
    uint64_t items = 0, bad_rows = 0;
    bool finished = false;

    static Progress at_start_of(const std::string& path);
    void save(std::string& out) const;
    static Progress restore(io::ByteReader& in);
  };

  // The addendum of a followed glob starts with this, and then the names of its files.
  static constexpr std::string_view kNamesOfGlob = "the glob's files";

  Status fetch(io::Block& block, bool may_read) override;
  Stretches* find_stretches() override;
  Stretches* find_stretches_from_held(bool in_order) override;
  void open(size_t index);
  void start_reader(io::Stream stream, const std::string& name);
  bool is_followed(size_t index) const { return options_.follow && index + 1 == paths_.size(); }
  void require_same_files() const;
  [[noreturn]] void refuse_change(const std::string& what) const;

  // keeping_open.cpp
  void note_progress(bool at_end);
  void save_progress(std::string& out);
  void resume_progress(io::ByteReader in);
  bool take_over(size_t index, const Progress& before);
  size_t next_unfinished(size_t from) const;

  // following.cpp
  void open_log(const std::string& path, io::LogFile::Kind kind, uint64_t skip);
  bool open_next_log();
  std::optional<std::string> find_new_file();
  void order_files_as_before(io::ByteReader names);
  bool resume_log(io::ByteReader addendum);
  bool is_row(const std::string& line) const;

  const Shape& shape_;
  InputOptions options_;
  std::vector<std::string> paths_;
  std::vector<Progress> progress_;  // Of each path, if resumable.
  std::vector<Progress> left_out_;  // Files of earlier runs that are still there.
  bool remembers_files_;            // Whether checkpoints hold those two.
  uint64_t bytes_before_ = 0, bytes_in_all_ = 0;
  Position restored_;

  size_t index_ = 0;  // The open file, and what has been met in it.
  std::optional<io::Reader> reader_;
  uint64_t fetched_ = 0, bad_rows_ = 0;
  uint64_t known_bad_rows_ = 0;  // Reported by an earlier run.

  std::optional<WholeFiles> whole_files_;
  bool is_dealt_out_ = false;  // Workers have read the last file.

  io::LogFile* log_ = nullptr;  // What the reader reads, if that is followed.
  bool follows_glob_;
  int64_t next_glob_at_ = 0;
  std::set<uint64_t> inodes_read_;   // So that a file which is renamed is not taken for a new one.
  std::deque<std::string> rotated_;  // Files to read before the followed path again.
  io::CsvLayout followed_layout_;
};

}  // namespace hf::host
