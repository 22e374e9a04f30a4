// The little that readers and writers need of POSIX, with errors as hf::Error.
#pragma once

#include <sys/types.h>

#include <optional>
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

// A larger pipe lets a fast writer run ahead, with fewer switches between the two processes.
void widen_pipe(int fd);

// How many bytes were read: 0 at the end, none if more may come later. read_arrived() never waits,
// even on a blocking descriptor.
std::optional<size_t> read_some(int fd, char* to, size_t room, const std::string& name);
std::optional<size_t> read_arrived(int fd, char* to, size_t room, const std::string& name);

// Makes a file's name durable. Syncing the file itself does not.
void sync_folder_of(const std::string& path);

// Whoever read our output has gone.
struct ClosedPipe {};

// Throws ClosedPipe or hf::Error.
void write_all(int fd, std::string_view bytes, const std::string& name);
void write_to_stderr(std::string_view text);

}  // namespace hf::io
