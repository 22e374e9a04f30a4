// The files of a log that --follow reads: the one that grows, and those that rotation has made of
// it.
//
// Rotation either renames the file and starts a new one, or copies it and truncates it in place. A
// renamed file ends with a whole row. A truncation can cut a row in two, and neither half is a row.
#pragma once

#include <string>
#include <vector>

#include "hf/formats/text/streams.h"
#include "hf/system/fingerprint.h"
#include "hf/system/system.h"

namespace hf::io {

class LogFile final : public ByteStream {
 public:
  enum class Kind : uint8_t {
    Live,     // It ends once it has been replaced or truncated.
    Renamed,  // It ends where the file does.
    Copied,   // The same, but it was made for a truncation.
  };

  // The first `skip` bytes are passed over.
  LogFile(const std::string& path, Kind kind, uint64_t skip);

  std::optional<size_t> read(char* to, size_t room) override;
  int descriptor() const override { return events_.get(); }
  bool grows() const override { return kind_ == Kind::Live; }
  uint64_t position() const override { return position_; }

  Kind kind() const { return kind_; }
  uint64_t inode() const { return inode_; }
  uint64_t skip() const { return skip_; }
  // Of all that has been read.
  Fingerprint fingerprint() const { return read_so_far_.result(); }
  // What has been read after the last line end.
  const std::string& unfinished_line() const { return unfinished_line_; }
  // Whether a truncation has cut that line. read() then never reports the end, which would make a
  // row of it.
  bool cut_off() const { return cut_off_; }
  // Its writer has gone on to another file.
  void end_with_what_is_there() { kind_ = Kind::Renamed; }
  // Makes it a file that was cut off in that line before anything was read.
  void cut_off_at(std::string line) {
    unfinished_line_ = std::move(line);
    cut_off_ = true;
  }

 private:
  std::optional<size_t> read_on(char* to, size_t room);
  std::optional<size_t> end_by_truncation();
  void note(std::string_view bytes);
  bool rewritten() const;
  bool replaced() const;

  std::string path_;
  Kind kind_;
  uint64_t skip_, position_ = 0, inode_ = 0;
  Stream file_;
  Descriptor events_;
  Fingerprinter read_so_far_;
  std::string last_bytes_, unfinished_line_;
  bool cut_off_ = false;
};

// 0 if there is no such file.
uint64_t inode_of(const std::string& path);

// The first line with its line feed; none until that has been written.
std::optional<std::string> first_line_of(const std::string& path, size_t limit);

// Where the log at `path` goes on, for a run that had `read` the start of the file `inode` (0 if
// that is not known): the file that starts with those bytes, then any that were rotated after it,
// and last `path` itself. Empty if no file starts with them.
std::vector<std::string> find_rest_of_log(const std::string& path, Fingerprint read,
                                          uint64_t inode);

}  // namespace hf::io
