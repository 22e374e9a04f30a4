#include "compiler/driver/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <vector>

#include "compiler/driver/command.h"
#include "compiler/driver/files.h"

namespace hfc {
namespace {

namespace fs = llvm::sys::fs;

constexpr uint32_t kDefaultCacheMiB = 1024;
// Only folders so named are ever removed, whatever else the user keeps beside them.
constexpr std::string_view kEntrySuffix = ".hfc-entry";

bool make_writable_folder(const std::string& path) {
  return !fs::create_directories(path, true, fs::owner_all) && fs::is_directory(path) &&
         access(path.c_str(), W_OK) == 0;
}

// Programs are run from the cache, so in a place that anyone may write to it must be ours alone.
bool is_private(const std::string& path) {
  struct stat status = {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string choose_cache_folder() {
  if (std::string chosen = environment("HFC_CACHE_DIR"); !chosen.empty()) {
    if (make_writable_folder(chosen)) return chosen;
    throw CommandError(fmt::format("cannot write to HFC_CACHE_DIR '{}'", chosen));
  }
  llvm::SmallString<256> base;
  if (llvm::sys::path::cache_directory(base) && llvm::sys::path::is_absolute(base)) {
    std::string usual = std::string(base) + "/hfc";
    if (make_writable_folder(usual)) return usual;
  }
  llvm::sys::path::system_temp_directory(true, base);
  std::string temporary = fmt::format("{}/hfc-cache-{}", std::string(base), geteuid());
  if (make_writable_folder(temporary) && is_private(temporary)) return temporary;
  throw CommandError("no folder for the build cache can be written; set HFC_CACHE_DIR to one");
}

uint64_t choose_cache_limit() {
  const std::string text = environment("HFC_CACHE_SIZE");
  uint32_t mebibytes = kDefaultCacheMiB;
  if (!text.empty() && llvm::StringRef(text).getAsInteger(10, mebibytes)) {
    throw CommandError(fmt::format("HFC_CACHE_SIZE is '{}', not a number of MiB", text), kBadUsage);
  }
  return uint64_t{mebibytes} << 20;
}

int open_folder(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

// False if the folder was removed while we waited.
bool lock_folder(int descriptor, const std::string& path, int mode) {
  while (flock(descriptor, mode) != 0) {
    if (errno == EWOULDBLOCK) return false;
    if (errno != EINTR) break;  // A file system without locks; products still appear atomically.
  }
  struct stat held = {};
  struct stat named = {};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator at(path, error), end; at != end && !error; at.increment(error)) {
    paths.push_back(at->path());
  }
  return paths;
}

}  // namespace

CacheKey& CacheKey::add(std::string_view text) {
  hashes_ += fmt::format("{:x} ", llvm::xxHash64(llvm::StringRef(text)));
  return *this;
}

CacheKey& CacheKey::add_contents(const std::string& path) { return add(read_file(path, SIZE_MAX)); }

CacheKey& CacheKey::add_stamp(const std::string& path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return add(fmt::format("{} {} {}.{}", path, status.st_size, status.st_mtim.tv_sec,
                         status.st_mtim.tv_nsec));
}

std::string CacheKey::name() const {
  return fmt::format("{:016x}{}", llvm::xxHash64(hashes_), kEntrySuffix);
}

CacheEntry::~CacheEntry() {
  if (lock_ >= 0) close(lock_);
}

Cache::Cache() : folder_(choose_cache_folder()), limit_bytes_(choose_cache_limit()) {}

CacheEntry Cache::get(const CacheKey& key, std::string_view product, const Make& make) const {
  const std::string folder = folder_ + "/" + key.name();
  while (true) {
    const std::error_code error = fs::create_directories(folder, true, fs::owner_all);
    const int lock = error ? -1 : open_folder(folder);
    if (!error && lock < 0 && errno == ENOENT) continue;  // Just evicted.
    if (lock < 0) {
      throw CommandError(fmt::format("cannot use the build cache '{}': {}", folder,
                                     error ? error.message() : std::strerror(errno)));
    }
    CacheEntry entry(folder, lock);
    const std::string path = entry.path(product);
    if (!lock_folder(lock, folder, LOCK_SH)) continue;
    if (!fs::exists(path)) {
      if (!lock_folder(lock, folder, LOCK_EX)) continue;
      if (!fs::exists(path)) {
        const std::string partial = fmt::format("{}.{}", path, getpid());
        make(entry, partial);
        if (const std::error_code failure = fs::rename(partial, path)) {
          throw CommandError(fmt::format("cannot write '{}': {}", path, failure.message()));
        }
        evict();
      }
      if (!lock_folder(lock, folder, LOCK_SH)) continue;
    }
    futimens(lock, nullptr);  // Its time of last use.
    return entry;
  }
}

// Removes the least recently used entries that nobody holds, until the rest fit.
void Cache::evict() const {
  struct Usage {
    llvm::sys::TimePoint<> last_use;
    std::string folder;
    uint64_t bytes = 0;
  };
  std::vector<Usage> entries;
  uint64_t total = 0;
  for (const std::string& folder : list_folder(folder_)) {
    fs::file_status status;
    if (!folder.ends_with(kEntrySuffix) || fs::status(folder, status)) continue;
    Usage usage{status.getLastModificationTime(), folder};
    for (const std::string& file : list_folder(folder)) {
      if (!fs::status(file, status)) usage.bytes += status.getSize();
    }
    total += usage.bytes;
    entries.push_back(std::move(usage));
  }
  std::ranges::sort(entries, {}, &Usage::last_use);
  for (const Usage& usage : entries) {
    if (total <= limit_bytes_) break;
    const int lock = open_folder(usage.folder);
    const CacheEntry held(usage.folder, lock);
    if (lock < 0 || !lock_folder(lock, usage.folder, LOCK_EX | LOCK_NB)) continue;
    if (!fs::remove_directories(usage.folder)) total -= usage.bytes;
  }
}

}  // namespace hfc
