#include "hf/state/pages.h"

#include <sys/mman.h>

#include <cstdint>
#include <cstring>
#include <mutex>
#include <new>
#include <set>
#include <utility>

namespace hf::pages {
namespace {

// Huge pages need an aligned address, which mmap does not promise.
char* map_aligned(size_t bytes) {
  void* const mapped =
      mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const size_t before = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  char* const start = static_cast<char*>(mapped) + before;
  if (before != 0) munmap(mapped, before);
  munmap(start + bytes, kHugePage - before);
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

// A buddy allocator: a page is halved until a piece fits, and free halves join up again.
class Pieces {
 public:
  char* take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto best = free_.lower_bound({bytes, nullptr});
    auto [size, start] = best == free_.end() ? Piece{kHugePage, map_aligned(kHugePage)}
                                             : free_.extract(best).value();
    for (size /= 2; size >= bytes; size /= 2) free_.emplace(size, start + size);
    return start;
  }

  void give_back(char* start, size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (; bytes < kHugePage; bytes *= 2) {
      char* const buddy =
          reinterpret_cast<uintptr_t>(start) & bytes ? start - bytes : start + bytes;
      if (free_.erase({bytes, buddy}) == 0) break;
      start = std::min(start, buddy);
    }
    // One free page is kept, so that an array which comes and goes costs no system call.
    if (bytes == kHugePage && free_.lower_bound({bytes, nullptr}) != free_.end()) {
      munmap(start, bytes);
    } else {
      free_.emplace(bytes, start);
    }
  }

 private:
  using Piece = std::pair<size_t, char*>;

  std::mutex mutex_;
  std::set<Piece> free_;
};

// Like malloc's, this state is the process's, and outlasts every flow.
Pieces& pieces() {
  static Pieces& all = *new Pieces;
  return all;
}

}  // namespace

char* allocate(size_t bytes) {
  return bytes < kHugePage ? pieces().take(bytes) : map_aligned(bytes);
}

void release(char* start, size_t bytes) {
  bytes < kHugePage ? pieces().give_back(start, bytes) : void(munmap(start, bytes));
}

void move(char* from, size_t bytes, char* to, size_t to_bytes) {
  if (bytes >= kHugePage &&
      mremap(from, bytes, to_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED)
    return;
  std::memcpy(to, from, bytes);
  release(from, bytes);
}

}  // namespace hf::pages
