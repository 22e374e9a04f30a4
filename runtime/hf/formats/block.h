// What a reader hands over at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hf::io {

class Lane;

// Parsed items in one of three forms. Unless a lane holds them, there are at most kCellRows, or
// else they are encoded.
struct Block {
  size_t count = 0;
  Lane* lane = nullptr;             // If set, it has taken them.
  const uint64_t* cells = nullptr;  // See hf/io/cells.h. If null too, they are encoded:
  std::string bytes;
  std::vector<size_t> ends;  // Where each item ends in `bytes`.

  void clear() {
    count = 0;
    lane = nullptr;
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

// Sums up a stretch of a file on the thread that parsed it, while its rows are still in that core's
// cache. Nothing counts until it is handed in, so a lane that fails is simply dropped.
class Lane {
 public:
  virtual ~Lane() = default;
  // On any one thread at a time. It may throw.
  virtual void take(const Block& block) = 0;
  // On the reader's thread, in the order of the file. Leaves the lane empty, and gives whether the
  // summary was enough smaller than the rows to be worth making.
  virtual bool hand_in() = 0;
};
using LaneMaker = std::function<std::unique_ptr<Lane>()>;

}  // namespace hf::io
