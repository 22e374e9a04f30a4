#include "hf/state/array.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "hf/values/heap.h"

namespace hf {
namespace {

// Blocks of this size and more are mapped, and smaller ones come from malloc.
constexpr size_t kHugePage = size_t{2} << 20;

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

}  // namespace

Block::~Block() {
  if (bytes_ >= kHugePage) {
    munmap(data_, bytes_);
  } else {
    std::free(data_);
  }
}

Block Block::zeroed(size_t bytes) {
  Block block;
  block.grow(bytes);
  if (block.bytes_ < kHugePage) std::memset(block.data_, 0, block.bytes_);
  return block;
}

void Block::grow(size_t least_bytes) {
  const size_t bytes = std::bit_ceil(std::max({least_bytes, 2 * bytes_, size_t{32}}));
  if (bytes < kHugePage) {
    data_ = static_cast<char*>(reallocate(data_, bytes));
    bytes_ = bytes;
    return;
  }
  Block larger;
  larger.data_ = map_aligned(bytes);
  larger.bytes_ = bytes;
  const bool moved =
      bytes_ >= kHugePage &&
      mremap(data_, bytes_, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, larger.data_) != MAP_FAILED;
  if (moved) {
    data_ = nullptr;
    bytes_ = 0;
  } else if (bytes_ != 0) {
    std::memcpy(larger.data_, data_, bytes_);
  }
  swap(larger);
}

}  // namespace hf
