// The text of an output, on its way to a file, a pipe, stdout or a command.
//
// Text is buffered, and what has not been committed can still be dropped: so a tick that fails
// leaves nothing behind, unless it had already made more than the buffer holds.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "hf/connectors/connector.h"

namespace hf::io {

class Destination {
 public:
  // `on_abandoned` is called once if the reader goes away, and may throw. Later text is dropped.
  Destination(std::string path, std::function<void()> on_abandoned);

  // Before open(): has it write a columnar file. The reference is kept.
  void convert_to(Format format, const Shape& item) {
    format_ = format;
    item_ = &item;
  }
  // Opens it without changing it. `keep` is 0, or what sync() gave an earlier run.
  void open(uint64_t keep);
  // Cuts a regular file to those bytes, and goes on from there. Stdout is left as it is.
  void start() { outlet_->start(); }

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
  bool holds_text_for_terminal() const {
    return committed_ > 0 && is_open() && outlet_->is_terminal();
  }
  bool confirms_at_close() const { return is_open() && outlet_->confirms_at_close(); }
  bool abandoned() const { return abandoned_; }

 private:
  static constexpr size_t kWriteBytes = 1 << 16, kHeldBytes = 1 << 20;

  bool is_open() const { return outlet_ && !abandoned_; }
  void spill();
  void send(size_t size);
  template <class Use>
  void with_outlet(Use use);

  std::string path_, name_;
  std::function<void()> on_abandoned_;
  std::unique_ptr<host::Outlet> outlet_;
  Format format_ = Format::Unknown;
  const Shape* item_ = nullptr;
  bool abandoned_ = false;
  std::string buffer_;
  size_t committed_ = 0, spill_at_ = kWriteBytes;
};

}  // namespace hf::io
