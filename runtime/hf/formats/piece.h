// Some bytes of a regular file, parsed apart from the rest.
//
// A piece has the rows whose preceding line feed lies in its range of the file, on the guess that
// each line feed ends a row. It ends at the first row that the BulkParser declines. So if all
// pieces before it are whole, it is known to start a row, and errors are still found by the one
// general parser.
#pragma once

#include <span>
#include <vector>

#include "hf/formats/bulk_parser.h"

namespace hf::io {

class Piece {
 public:
  // The file must go on for this long after a piece.
  static constexpr size_t kOverlap = 1 << 12;

  // For the rows that start in a range. Gives whether the piece is whole.
  bool parse(int descriptor, uint64_t offset, size_t size, Encoding encoding,
             BulkParser& parser) noexcept;
  std::span<const ParsedRows> blocks() const { return {blocks_.data(), block_count_}; }

 private:
  std::vector<char> text_;
  std::vector<ParsedRows> blocks_;
  size_t block_count_ = 0;
};

}  // namespace hf::io
