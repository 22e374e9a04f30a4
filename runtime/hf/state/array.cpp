#include "hf/state/array.h"

#include <algorithm>
#include <bit>

#include "hf/state/pages.h"
#include "hf/values/heap.h"

namespace hf {

Block::~Block() { bytes_ < pages::kLeastPiece ? std::free(data_) : pages::release(data_, bytes_); }

Block Block::zeroed(size_t bytes) {
  Block block;
  block.grow(bytes);
  if (block.bytes_ < pages::kHugePage) std::memset(block.data_, 0, block.bytes_);
  return block;
}

void Block::grow(size_t least_bytes) {
  const size_t bytes = std::bit_ceil(std::max({least_bytes, 2 * bytes_, size_t{32}}));
  char* larger = nullptr;
  if (bytes < pages::kLeastPiece) {
    larger = static_cast<char*>(reallocate(data_, bytes));
  } else if (larger = pages::allocate(bytes); bytes_ >= pages::kLeastPiece) {
    pages::move(data_, bytes_, larger, bytes);
  } else {
    std::copy_n(data_, bytes_, larger);
    std::free(data_);
  }
  data_ = larger;
  bytes_ = bytes;
}

}  // namespace hf
