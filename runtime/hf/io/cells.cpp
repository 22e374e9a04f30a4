#include "hf/io/cells.h"

#include <algorithm>

#include "hf/io/bytes.h"

namespace hf::io {

size_t count_slots(std::string_view layout) {
  return layout.size() + std::count(layout.begin(), layout.end(), kTextField);
}

void encode_cells(std::string_view layout, const uint64_t* cells, std::string& out) {
  bool present = true;
  for (const char field : layout) {
    if (field == kOptionalField) {
      present = *cells;
      put_bits(out, present, 1);
    } else if (!present) {
      present = true;
    } else if (field == kTextField) {
      put_text(out, {reinterpret_cast<const char*>(cells[0]), cells[kCellRows]});
    } else {
      put_bits(out, *cells, field);
    }
    cells += field == kTextField ? 2 * kCellRows : kCellRows;
  }
}

void decode_cells(std::string_view layout, std::string_view& encoded, uint64_t* cells) {
  ByteReader in(encoded);
  bool present = true;
  for (const char field : layout) {
    if (field == kOptionalField) {
      *cells = in.bits(1);
      present = *cells;
    } else if (!present) {
      present = true;
    } else if (field == kTextField) {
      const std::string_view text = in.text();
      cells[0] = reinterpret_cast<uintptr_t>(text.data());
      cells[kCellRows] = text.size();
    } else {
      *cells = in.bits(field);
    }
    cells += field == kTextField ? 2 * kCellRows : kCellRows;
  }
  encoded = in.rest();
}

}  // namespace hf::io
