#include "hf/system/system.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "hf/values/error.h"

namespace hf::io {

void fail_with_errno(const std::string& what) {
  const char* cause = std::strerror(errno);
  throw Error("error: " + what + ": " + cause);
}

bool Descriptor::close() { return fd_ < 0 || ::close(std::exchange(fd_, -1)) == 0; }

Descriptor open_file(const std::string& path, int flags) {
  const bool reading = (flags & O_ACCMODE) == O_RDONLY;
  Descriptor file(path == "-" ? fcntl(reading ? STDIN_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)
                              : open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) fail_with_errno((reading ? "cannot read " : "cannot write ") + path);
  return file;
}

bool is_regular(int fd) {
  struct stat status;
  return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

void write_all(int fd, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{fd, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno == EPIPE) {
      throw ClosedPipe{};
    } else if (errno != EINTR) {
      fail_with_errno("cannot write " + name);
    }
  }
}

void write_to_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void widen_pipe(int fd) { fcntl(fd, F_SETPIPE_SZ, 1 << 20); }

std::optional<size_t> read_some(int fd, char* to, size_t room, const std::string& name) {
  const ssize_t got = read(fd, to, room);
  if (got >= 0) return got;
  if (errno == EAGAIN || errno == EINTR) return std::nullopt;
  fail_with_errno("cannot read " + name);
}

// It polls, because stdin is shared and must stay blocking, and because a named pipe that has had
// no writer yet would read as ended.
std::optional<size_t> read_arrived(int fd, char* to, size_t room, const std::string& name) {
  pollfd readable{fd, POLLIN, 0};
  if (poll(&readable, 1, 0) <= 0) return std::nullopt;
  return read_some(fd, to, room, name);
}

void sync_folder_of(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), std::free);
  if (!real) return;  // It has been moved away, and is now the mover's to sync.
  const std::string_view file = real.get();
  const std::string name(file.substr(0, file.rfind('/') + 1));
  // A folder may be writable without being readable, and some file systems cannot sync one.
  const Descriptor folder(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder && fsync(folder.get()) != 0 && errno != EINVAL)
    fail_with_errno("cannot write " + name);
}

}  // namespace hf::io
