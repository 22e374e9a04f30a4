#include "compiler/ir/columns.h"

#include <algorithm>
#include <numeric>

namespace hfc {
namespace {

// More columns than this are nested, since the runtime's tuples have a greatest size.
constexpr size_t kWidestColumnTuple = 16;

void add_column_types(const Types& types, TypeId type, std::vector<TypeId>& columns) {
  if (!is_record(types.kind(type))) return columns.push_back(type);
  for (const TypeId part : types[type].parts) add_column_types(types, part, columns);
}

// The innermost part of `type`, whose columns start at `first`, that has just the wanted ones.
TypeId part_with_columns(const Types& types, TypeId type, size_t first, const Columns& wanted) {
  const size_t count = column_count(types, type);
  if (wanted.front() < first || wanted.back() >= first + count) return {};
  if (is_record(types.kind(type))) {
    size_t at = first;
    for (const TypeId part : types[type].parts) {
      if (const TypeId found = part_with_columns(types, part, at, wanted)) return found;
      at += column_count(types, part);
    }
  }
  return wanted == column_range(first, count) ? type : TypeId();
}

}  // namespace

std::vector<TypeId> column_types(const Types& types, TypeId row) {
  std::vector<TypeId> columns;
  add_column_types(types, row, columns);
  return columns;
}

size_t column_count(const Types& types, TypeId row) {
  if (!is_record(types.kind(row))) return 1;
  size_t count = 0;
  for (const TypeId part : types[row].parts) count += column_count(types, part);
  return count;
}

Columns column_range(size_t first, size_t count) {
  Columns columns(count);
  std::iota(columns.begin(), columns.end(), static_cast<uint32_t>(first));
  return columns;
}

Columns field_columns(const Types& types, TypeId record, size_t field) {
  size_t first = 0;
  for (size_t i = 0; i < field; ++i) first += column_count(types, types.part(record, i));
  return column_range(first, column_count(types, types.part(record, field)));
}

Columns other_columns(const Types& types, TypeId row, const Columns& listed) {
  Columns columns = all_columns(types, row);
  std::erase_if(columns, [&](uint32_t column) { return std::ranges::count(listed, column) != 0; });
  return columns;
}

TypeId type_of_columns(Types& types, const std::vector<TypeId>& columns) {
  if (columns.size() == 1) return columns[0];
  if (columns.size() <= kWidestColumnTuple) return types.tuple(columns);
  std::vector<TypeId> groups;
  for (size_t first = 0; first < columns.size(); first += kWidestColumnTuple) {
    const size_t count = std::min(kWidestColumnTuple, columns.size() - first);
    groups.push_back(type_of_columns(types, pick(columns, column_range(first, count))));
  }
  return type_of_columns(types, groups);
}

TypeId type_of_columns(Types& types, TypeId row, const Columns& columns) {
  const TypeId part = columns.empty() ? TypeId() : part_with_columns(types, row, 0, columns);
  return part ? part : type_of_columns(types, pick(column_types(types, row), columns));
}

}  // namespace hfc
