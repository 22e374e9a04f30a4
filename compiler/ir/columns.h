// An item as a flat list of columns: the fields of its tuples and structs, however they nest, from
// left to right. Its type only says how closures and outputs see them grouped.
//
//   (String, (Point { x: i64, y: i64 }, ()))   has the columns   String, i64, i64
#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/types.h"

namespace hfc {

// Numbers of columns, from 0.
using Columns = std::vector<uint32_t>;

std::vector<TypeId> column_types(const Types& types, TypeId row);
size_t column_count(const Types& types, TypeId row);

// first, first + 1, …
Columns column_range(size_t first, size_t count);
inline Columns all_columns(const Types& types, TypeId row) {
  return column_range(0, column_count(types, row));
}
// Those of one field of a tuple or struct.
Columns field_columns(const Types& types, TypeId record, size_t field);
// Those of the row that are not listed, in order.
Columns other_columns(const Types& types, TypeId row, const Columns& listed);

template <class T>
std::vector<T> pick(const std::vector<T>& all, const Columns& columns) {
  std::vector<T> picked;
  picked.reserve(columns.size());
  for (const uint32_t column : columns) picked.push_back(all[column]);
  return picked;
}

// A type with just these columns: the only one's own, or tuples of them.
TypeId type_of_columns(Types& types, const std::vector<TypeId>& columns);
// The same for some columns of a row. If they are all of one field, it is that field's type.
TypeId type_of_columns(Types& types, TypeId row, const Columns& columns);

}  // namespace hfc
