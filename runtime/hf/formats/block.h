// What a reader hands over at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hf::io {

// Parsed items in one of two forms: at most kCellRows as cells, or any number encoded.
struct Block {
  size_t count = 0;
  const uint64_t* cells = nullptr;  // See hf/io/cells.h. If null, they are encoded:
  std::string bytes;
  std::vector<size_t> ends;  // Where each item ends in `bytes`.

  void clear() {
    count = 0;
    cells = nullptr;
    bytes.clear();
    ends.clear();
  }
  void end_item() {
    ends.push_back(bytes.size());
    ++count;
  }
  // For several of one size, which start at `start`.
  void end_items(size_t start, size_t number) {
    for (size_t i = 1; i <= number; ++i)
      ends.push_back(start + (bytes.size() - start) / number * i);
    count += number;
  }
  // For two encoded blocks.
  void append(const Block& other) {
    for (const size_t end : other.ends) ends.push_back(bytes.size() + end);
    bytes += other.bytes;
    count += other.count;
  }
  // Items first to first + size - 1 of an encoded block.
  std::string_view slice(size_t first, size_t size) const {
    const size_t begin = first ? ends[first - 1] : 0;
    return std::string_view(bytes).substr(begin, ends[first + size - 1] - begin);
  }
};

}  // namespace hf::io
