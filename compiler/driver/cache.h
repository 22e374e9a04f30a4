// A folder of things that were expensive to make, each named by a hash of all that went into it.
//
// An entry is a folder, guarded by flock(2): shared while in use, exclusive while it is filled or
// removed. So any number of processes may use one cache, and one that is killed leaves no lock.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace hfc {

class CacheKey {
 public:
  CacheKey& add(std::string_view text);
  CacheKey& add_contents(const std::string& path);
  // The file's name, size and time of change: for what is too large to read.
  CacheKey& add_stamp(const std::string& path);
  std::string name() const;

 private:
  std::string hashes_;
};

// While it lives, its folder is not removed.
class CacheEntry {
 public:
  CacheEntry(std::string folder, int lock) : folder_(std::move(folder)), lock_(lock) {}
  CacheEntry(CacheEntry&& other) noexcept
      : folder_(std::move(other.folder_)), lock_(std::exchange(other.lock_, -1)) {}
  CacheEntry& operator=(CacheEntry&&) = delete;
  ~CacheEntry();

  std::string path(std::string_view file) const { return folder_ + "/" + std::string(file); }

 private:
  std::string folder_;
  int lock_;
};

class Cache {
 public:
  // In $HFC_CACHE_DIR, else the user's cache folder; holds $HFC_CACHE_SIZE MiB.
  Cache();

  // Writes the product to the given path, and may keep other files in the entry.
  using Make = std::function<void(const CacheEntry&, const std::string& path)>;
  // The entry for `key`, with the file `product` in it.
  CacheEntry get(const CacheKey& key, std::string_view product, const Make& make) const;

 private:
  void evict() const;

  std::string folder_;
  uint64_t limit_bytes_;
};

}  // namespace hfc
