// An input from files, a pipe or a command.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hf/connectors/feed.h"
#include "hf/formats/csv/csv_layout.h"
#include "hf/program/options.h"
#include "hf/system/fingerprint.h"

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

  void save(std::string& out) override;
  void restore(io::ByteReader& in) override;

 private:
  Status fetch(io::Block& block, bool may_read) override;
  void open(size_t index);
  bool is_followed(size_t index) const { return options_.follow && index + 1 == paths_.size(); }
  [[noreturn]] void refuse_change(const std::string& what) const;

  const Shape& shape_;
  InputOptions options_;
  std::vector<std::string> paths_;
  std::vector<io::Fingerprint> fingerprints_;  // Of each path, if resumable.
  uint64_t bytes_before_ = 0, bytes_in_all_ = 0;

  io::CsvLayout followed_layout_;

  size_t index_ = 0;  // The open file, and what has been met in it.
  std::optional<io::Reader> reader_;
  uint64_t fetched_ = 0, bad_rows_ = 0;
  uint64_t known_bad_rows_ = 0;  // Reported by an earlier run.
};

}  // namespace hf::host
