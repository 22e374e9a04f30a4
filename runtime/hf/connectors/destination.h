// Where output text goes: a file, a pipe, stdout or a command.
//
// Text is buffered, and what has not been committed can still be dropped: so a tick that fails
// leaves nothing behind, unless it had already made more than the buffer holds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hf/system/system.h"

namespace hf::io {

class Destination {
 public:
  explicit Destination(std::string path);
  ~Destination();

  // Opens it without changing it. A regular file must hold at least `keep` bytes.
  void open(uint64_t keep);
  // Cuts a regular file to those bytes, and goes on from there. Stdout is left as it is.
  void start();

  // Append whole lines, then call wrote().
  std::string& buffer() { return buffer_; }
  void wrote() {
    if (buffer_.size() >= spill_at_) spill();
  }

  void commit() {
    committed_ = buffer_.size();
    spill_at_ = kWriteBytes;
  }
  // Adds text that no failure takes back, before any that is not committed yet.
  void insert_committed(std::string_view text) {
    buffer_.insert(committed_, text);
    committed_ += text.size();
    spill_at_ = kWriteBytes;
  }
  void drop_uncommitted() { buffer_.resize(committed_); }
  // Writes what has been committed.
  void flush();
  // Flushes, and makes a regular file durable and whole. Gives its size, or 0 for anything else.
  uint64_t sync();
  void close();

  const std::string& name() const { return name_; }
  bool holds_text_for_terminal() const { return terminal_ && committed_ > 0; }

 private:
  static constexpr size_t kWriteBytes = 1 << 16, kHeldBytes = 1 << 20;
  class Gzip;

  int descriptor() const { return command_ ? command_->pipe() : file_.get(); }
  void spill();
  void send(size_t size, int gzip_mode);

  std::string path_, name_;
  uint64_t keep_ = 0;
  bool terminal_ = false;
  Descriptor file_;
  bool owned_file_ = false;  // A regular file that we were given by name.
  std::optional<Command> command_;
  std::unique_ptr<Gzip> gzip_;
  std::string buffer_;
  size_t committed_ = 0, spill_at_ = kWriteBytes;
};

// The command of an "exec:" path.
std::optional<std::string> command_of(std::string_view path);

}  // namespace hf::io
