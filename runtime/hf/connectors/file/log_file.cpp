#include "hf/connectors/file/log_file.h"

#include <dirent.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "hf/connectors/file/files.h"

namespace hf::io {
namespace {

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

bool starts_with_bytes(const std::string& path, Fingerprint bytes) try {
  const Stream file = read_file(path);
  Fingerprinter start;
  std::string chunk(1 << 17, '\0');
  for (uint64_t left = bytes.size; left > 0;) {
    const size_t size =
        std::min<uint64_t>(left, file->read(chunk.data(), chunk.size()).value_or(0));
    if (size == 0) break;
    start.add({chunk.data(), size});
    left -= size;
  }
  return start.result() == bytes;
} catch (const Error&) {
  return false;
}

struct Sibling {
  std::string path;
  uint64_t inode;
  std::pair<time_t, long> written;
};

// The regular files in the same folder, oldest first.
std::vector<Sibling> siblings_of(const std::string& path) {
  const std::string folder = folder_of(path);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir((folder + ".").c_str()), closedir);
  std::vector<Sibling> siblings;
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string other = folder + entry->d_name;
    struct stat status;
    if (other != path && lstat(other.c_str(), &status) == 0 && S_ISREG(status.st_mode))
      siblings.push_back({other, status.st_ino, {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
  }
  // Among numbered files of one age, the higher number is the older.
  std::ranges::sort(siblings, [](const Sibling& a, const Sibling& b) {
    return std::tie(a.written, b.path) < std::tie(b.written, a.path);
  });
  return siblings;
}

// What all rotations of a log have in common: app.log.1 and app.log.2.gz both give "app.log.#".
std::string name_pattern(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  std::string pattern;
  for (const char c : path) {
    const bool digit = c >= '0' && c <= '9';
    if (!digit || !pattern.ends_with('#')) pattern += digit ? '#' : c;
  }
  return pattern;
}

}  // namespace

LogFile::LogFile(const std::string& path, Kind kind, uint64_t skip)
    : path_(path), kind_(kind), skip_(skip), file_(read_file(path)) {
  if (struct stat status; fstat(file_->descriptor(), &status) == 0) inode_ = status.st_ino;
  // Should a watch fail, the caller's occasional retry still finds new rows.
  events_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  inotify_add_watch(events_.get(), path.c_str(), IN_MODIFY);
  inotify_add_watch(events_.get(), (folder_of(path) + ".").c_str(),
                    IN_CREATE | IN_MOVED_TO | IN_MODIFY);
}

std::optional<size_t> LogFile::read(char* to, size_t room) {
  for (char ignored[4096]; ::read(events_.get(), ignored, sizeof ignored) > 0;) {
  }
  for (;;) {
    const uint64_t to_skip = skip_ - std::min(skip_, position_);
    const std::optional<size_t> got = cut_off_ ? std::nullopt : read_on(to, room);
    if (got.value_or(0) == 0) return got;
    note({to, *got});
    if (*got > to_skip) return std::copy(to + to_skip, to + *got, to) - to;
  }
}

std::optional<size_t> LogFile::read_on(char* to, size_t room) {
  if (kind_ == Kind::Live && rewritten()) return end_by_truncation();
  // Asked first, so that what was written to the old file just before the change is read.
  const bool last_look = kind_ != Kind::Live || replaced();
  const std::optional<size_t> got = file_->read(to, room);
  if (got != 0) return got;
  if (kind_ == Kind::Copied) return end_by_truncation();
  return last_look ? got : std::nullopt;
}

std::optional<size_t> LogFile::end_by_truncation() {
  cut_off_ = !unfinished_line_.empty();
  return cut_off_ ? std::nullopt : std::optional<size_t>(0);
}

void LogFile::note(std::string_view bytes) {
  constexpr size_t kCompared = 64, kLongestKept = 1 << 16;
  position_ += bytes.size();
  read_so_far_.add(bytes);
  last_bytes_ = bytes.substr(bytes.size() - std::min(bytes.size(), kCompared));
  if (const size_t end = bytes.find_last_of("\r\n"); end != bytes.npos) {
    unfinished_line_.clear();
    bytes.remove_prefix(end + 1);
    if (bytes.starts_with('\0')) bytes.remove_prefix(1);  // The rest of a line end in UTF-16.
  }
  unfinished_line_ += bytes.substr(0, kLongestKept - unfinished_line_.size());
}

// Compares bytes, since a truncated file may already have outgrown its old size.
bool LogFile::rewritten() const {
  std::string now(last_bytes_.size(), '\0');
  const ssize_t got = pread(file_->descriptor(), now.data(), now.size(), position_ - now.size());
  return got != static_cast<ssize_t>(now.size()) || now != last_bytes_;
}

// Until the new file has content, the writer may still be using the old one.
bool LogFile::replaced() const {
  struct stat ours, named;
  return fstat(file_->descriptor(), &ours) == 0 && stat(path_.c_str(), &named) == 0 &&
         (ours.st_ino != named.st_ino || ours.st_dev != named.st_dev) && named.st_size > 0;
}

uint64_t inode_of(const std::string& path) {
  struct stat status;
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

std::optional<std::string> first_line_of(const std::string& path, size_t limit) {
  const Stream file = read_file(path);
  std::string line;
  for (char chunk[4096]; line.size() <= limit;) {
    const std::string_view more(chunk, file->read(chunk, sizeof chunk).value_or(0));
    if (more.empty()) return std::nullopt;
    if (const size_t end = more.find('\n'); end != more.npos) return line.append(more, 0, end + 1);
    line += more;
  }
  return line;
}

std::vector<std::string> find_rest_of_log(const std::string& path, Fingerprint read,
                                          uint64_t inode) {
  const std::vector<Sibling> siblings = siblings_of(path);
  // The inode goes first, since a new file may start with the same header as the old one.
  auto old = std::ranges::find_if(siblings, [&](const Sibling& file) {
    return file.inode == inode && inode != inode_of(path) && starts_with_bytes(file.path, read);
  });
  if (old == siblings.end()) {
    if (starts_with_bytes(path, read)) return {path};
    const std::string stem = path.substr(0, path.find('.', folder_of(path).size() + 1));
    old = std::ranges::find_if(siblings, [&](const Sibling& file) {
      return file.path.starts_with(stem) && starts_with_bytes(file.path, read);
    });
  }
  if (old == siblings.end()) return {};
  std::vector<std::string> files;
  for (auto later = old; later != siblings.end(); ++later) {
    if (name_pattern(later->path) == name_pattern(old->path)) files.push_back(later->path);
  }
  files.push_back(path);
  return files;
}

}  // namespace hf::io
