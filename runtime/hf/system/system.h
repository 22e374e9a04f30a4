// The little that readers and writers need of POSIX, with errors as hf::Error.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <utility>

namespace hf::io {

// Throws "error: WHAT: " and the text of errno.
[[noreturn]] void fail_with_errno(const std::string& what);

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  // False if the system reports a write that failed late.
  bool close();

 private:
  int fd_;
};

// `path` "-" is stdin or, for writing, stdout.
Descriptor open_file(const std::string& path, int flags);
bool is_regular(int fd);

// Whoever read our output has gone. That ends a run quietly.
struct ClosedPipe {};

// Throws ClosedPipe or hf::Error.
void write_all(int fd, std::string_view bytes, const std::string& name);
void write_to_stderr(std::string_view text);

// A shell command with a pipe to its stdin or from its stdout.
class Command {
 public:
  enum class Role { Producer, Consumer };

  Command(std::string text, Role role);
  Command(const Command&) = delete;
  // Ends the command if finish() has not waited for it.
  ~Command();

  int pipe() const { return pipe_.get(); }
  // Closes the pipe and waits. Throws if the command failed.
  void finish();

 private:
  int wait();

  std::string text_;
  Role role_;
  Descriptor pipe_;
  pid_t pid_ = 0;
};

}  // namespace hf::io
