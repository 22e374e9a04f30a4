#include "hf/formats/piece.h"

#include <unistd.h>

#include <algorithm>

namespace hf::io {

bool Piece::parse(int descriptor, uint64_t offset, size_t size, Encoding encoding,
                  BulkParser& parser) noexcept try {
  block_count_ = 0;
  text_.resize(std::max(text_.size(), size + kOverlap + 2 * TextBuffer::kPadding));
  char* const start = text_.data() + TextBuffer::kPadding;
  const ssize_t got = pread(descriptor, start, size + kOverlap, static_cast<off_t>(offset - 1));
  std::string_view rows(start, std::max<ssize_t>(got, 0));
  const size_t first = rows.find('\n'), last = rows.find('\n', size);
  if (last >= rows.size() - 1 || rows.empty()) return false;  // The last row is left to the reader.
  rows = rows.substr(first + 1, last - first);

  for (; !rows.empty(); ++block_count_) {
    if (block_count_ == blocks_.size()) blocks_.emplace_back();
    ParsedRows& block = blocks_[block_count_];
    block.encoding = encoding;
    parser.parse(rows, block);
    if (block.items.count == 0) return false;
    rows.remove_prefix(block.bytes);
    encoding = block.encoding;
  }
  return true;
} catch (...) {
  return false;  // The reader will meet it again, in its turn.
}

}  // namespace hf::io
