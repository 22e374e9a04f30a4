#include "hf/formats/text/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "hf/formats/text/unicode.h"
#include "hf/system/system.h"
#include "hf/values/error.h"

namespace hf::io {
namespace {

// A larger pipe lets a fast writer run ahead, with fewer switches between the two processes.
void widen_pipe(int fd) { fcntl(fd, F_SETPIPE_SZ, 1 << 20); }

std::optional<size_t> read_stored(int fd, char* to, size_t room, const std::string& name) {
  const ssize_t got = ::read(fd, to, room);
  if (got >= 0) return got;
  if (errno == EAGAIN || errno == EINTR) return std::nullopt;
  fail_with_errno("cannot read " + name);
}

// It polls, because stdin is shared and must stay blocking, and because a named pipe that has had
// no writer yet would read as ended.
std::optional<size_t> read_arrived(int fd, char* to, size_t room, const std::string& name) {
  pollfd readable{fd, POLLIN, 0};
  if (poll(&readable, 1, 0) <= 0) return std::nullopt;
  return read_stored(fd, to, room, name);
}

class FileStream : public ByteStream {
 public:
  explicit FileStream(const std::string& path)
      : path_(path),
        file_(open_file(path, O_RDONLY | O_NONBLOCK)),
        stored_(is_regular(file_.get())) {
    if (!stored_) widen_pipe(file_.get());
    seekable_ = stored_ && lseek(file_.get(), 0, SEEK_CUR) == 0;
  }

  std::optional<size_t> read(char* to, size_t room) override {
    if (std::exchange(moved_, false)) lseek(file_.get(), static_cast<off_t>(position_), SEEK_SET);
    const auto got = (stored_ ? read_stored : read_arrived)(file_.get(), to, room, path_);
    position_ += got.value_or(0);
    return got;
  }
  int descriptor() const override { return file_.get(); }
  bool stored() const override { return stored_; }
  uint64_t position() const override { return position_; }
  bool seekable() const override { return seekable_; }
  void seek(uint64_t position) override {
    position_ = position;
    moved_ = true;
  }

 private:
  std::string path_;
  Descriptor file_;
  bool stored_, seekable_ = false, moved_ = false;
  uint64_t position_ = 0;
};

class FollowedFile : public ByteStream {
 public:
  explicit FollowedFile(const std::string& path)
      : path_(path), file_(path), events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
    // Should a watch fail, the caller's occasional retry still finds new rows.
    const size_t slash = path.rfind('/');
    const std::string folder = slash == path.npos ? "." : path.substr(0, slash + 1);
    inotify_add_watch(events_.get(), path.c_str(), IN_MODIFY);
    inotify_add_watch(events_.get(), folder.c_str(), IN_CREATE | IN_MOVED_TO | IN_MODIFY);
  }

  std::optional<size_t> read(char* to, size_t room) override {
    for (char ignored[4096]; ::read(events_.get(), ignored, sizeof ignored) > 0;) {
    }
    if (rewritten()) return 0;
    // Asked first, so that what was written to the old file just before the change is read.
    const bool last_look = replaced();
    const auto got = file_.read(to, room);
    if (got == 0 && !last_look) return std::nullopt;
    if (const size_t size = got.value_or(0)) {
      const size_t kept = std::min<size_t>(size, 64);
      read_so_far_.add({to, size});
      tail_.assign(to + size - kept, kept);
    }
    return got;
  }
  int descriptor() const override { return events_.get(); }
  bool grows() const override { return true; }
  uint64_t position() const override { return file_.position(); }
  Fingerprint fingerprint() const override { return read_so_far_.result(); }

 private:
  // Compares bytes, since a truncated file may already have outgrown its old size.
  bool rewritten() const {
    std::string now(tail_.size(), '\0');
    const ssize_t got = pread(file_.descriptor(), now.data(), now.size(), position() - now.size());
    return got != static_cast<ssize_t>(now.size()) || now != tail_;
  }

  // Until the new file has content, the writer may still be using the old one.
  bool replaced() const {
    struct stat ours, named;
    return fstat(file_.descriptor(), &ours) == 0 && stat(path_.c_str(), &named) == 0 &&
           (ours.st_ino != named.st_ino || ours.st_dev != named.st_dev) && named.st_size > 0;
  }

  std::string path_;
  FileStream file_;
  Descriptor events_;
  Fingerprinter read_so_far_;
  std::string tail_;  // The last bytes read.
};

class CommandStream : public ByteStream {
 public:
  explicit CommandStream(const std::string& text)
      : text_(text), command_(text, Command::Role::Producer) {
    widen_pipe(command_.pipe());
  }

  std::optional<size_t> read(char* to, size_t room) override {
    if (command_.pipe() < 0) return 0;
    const auto got = read_arrived(command_.pipe(), to, room, text_);
    if (got == 0) command_.finish();
    return got;
  }
  int descriptor() const override { return command_.pipe(); }
  bool stored() const override { return false; }

 private:
  std::string text_;
  Command command_;
};

class MemoryStream : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : rest_(bytes) {}

  std::optional<size_t> read(char* to, size_t room) override {
    const size_t size = rest_.copy(to, room);
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
};

}  // namespace

Stream read_file(const std::string& path) {
  Stream file = std::make_unique<FileStream>(path);
  return lowercase(path).ends_with(".gz") ? gunzip(std::move(file), path) : std::move(file);
}

Stream follow_file(const std::string& path) { return std::make_unique<FollowedFile>(path); }
Stream read_command(const std::string& command) { return std::make_unique<CommandStream>(command); }
Stream read_memory(std::string_view bytes) { return std::make_unique<MemoryStream>(bytes); }

}  // namespace hf::io
