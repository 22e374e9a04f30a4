#include "hf/formats/table_rows.h"

#include <algorithm>

#include "hf/formats/scalars/scalars.h"
#include "hf/io/bytes.h"

namespace hf::io {

bool is_beside_key(const Shape& table, size_t field) {
  return !table.key.empty() && field + 1 < table.parts.size() &&
         std::ranges::count(table.key, field) == 0;
}

void put_filler(const Shape& shape, std::string& out) {
  const Kind kind = shape.kind;
  if (is_record(kind)) {
    for (const Shape& part : shape.parts) put_filler(part, out);
    return;
  }
  const bool is_word = is_scalar(kind) && kind != Kind::String;
  const size_t other_width = kind == Kind::Decimal  ? decimal_width(shape)
                             : kind == Kind::Option ? 1
                                                    : 4;
  out.append(is_word ? width_of(kind) : other_width, '\0');
  if (kind == Kind::Enum) put_filler(shape.parts[0], out);
}

std::string check_copies(int64_t copies, size_t size) {
  constexpr uint64_t kMostCopies = 1'000'000, kMostBytes = 1 << 28;
  if (copies < 0) return "_diff is negative, but this table only grows; declare it #[deletions]";
  if (static_cast<uint64_t>(copies) <= kMostCopies && copies * size <= kMostBytes) return "";
  return "_diff asks for more than a million copies, or 256 MiB; a table that is declared "
         "#[deletions] takes any number";
}

void repeat_row(std::string& out, size_t start, int64_t copies) {
  if (copies == 1) return;
  const std::string row = out.substr(start);
  out.resize(start);
  for (int64_t i = 0; i < copies; ++i) out += row;
}

}  // namespace hf::io
