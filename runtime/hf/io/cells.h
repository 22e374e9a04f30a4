// Cells: a second form for items whose fields are all scalars or Options of them.
//
// It lets prebuilt code parse a column at a time, and typed code put an item together with a few
// loads. A chunk has one array of 64-bit words per slot, kCellRows apart. Fields, with nested
// records flattened, take slots in order: a String two (address and size), an Option one (0 or 1)
// before its value's, and any other scalar one (its encoding in the low bytes).
// Sixteen bytes at the address of any text may be loaded.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hf::io {

// Enough to spread the cost of a call, and few enough to stay in the first-level cache.
constexpr size_t kCellRows = 250;

// A layout has a byte for each field: its width or kTextField, after kOptionalField in an Option.
constexpr char kTextField = 's';
constexpr char kOptionalField = '?';

size_t count_slots(std::string_view layout);

// `cells` points at the item's word in the first slot.
void encode_cells(std::string_view layout, const uint64_t* cells, std::string& out);
// Takes one item from `encoded`, into which the text cells then point.
void decode_cells(std::string_view layout, std::string_view& encoded, uint64_t* cells);

}  // namespace hf::io
