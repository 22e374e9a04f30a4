// What the formats share in reading the rows of a table, which may have a column `_diff`.
//
// A table with deletions has it as its last field. One that only grows has no such field: its
// readers give each row as many times as `_diff` says.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hf/values/shape.h"

namespace hf::io {

constexpr std::string_view kDiff = "_diff";

// Whether a field may be left out of a row that removes a key.
bool is_beside_key(const Shape& table, size_t field);
// Appends the encoding of some value of the type, for such a field.
void put_filler(const Shape& shape, std::string& out);

// Why a table that only grows cannot take this many copies of a row of `size` bytes, or "".
std::string check_copies(int64_t copies, size_t size);
// Makes `copies` of the row at the end of `out`, which starts at `start`.
void repeat_row(std::string& out, size_t start, int64_t copies);

}  // namespace hf::io
