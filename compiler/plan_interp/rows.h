// Between the flat rows of a plan and the nested values that functions and stores take.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include "compiler/interp/value.h"
#include "compiler/plan/plan.h"

namespace hfc::plan_interp {

using interp::Items;
using interp::Value;

// A value for each column.
using Row = llvm::SmallVector<Value, 16>;

// The value whose columns next() gives, one after another.
Value assemble(const Types& types, TypeId type, auto&& next) {
  if (!is_record(types.kind(type))) return next();
  Items fields;
  fields.reserve(types[type].parts.size());
  for (const TypeId part : types[type].parts) fields.push_back(assemble(types, part, next));
  return Value::list(std::move(fields));
}

void for_each_column(const Types& types, TypeId type, const Value& value, auto&& visit) {
  if (!is_record(types.kind(type))) return visit(value);
  const std::vector<TypeId>& parts = types[type].parts;
  for (size_t i = 0; i < parts.size(); ++i) for_each_column(types, parts[i], value[i], visit);
}

inline Value value_of(const Types& types, TypeId type, llvm::ArrayRef<Value> columns) {
  return assemble(types, type, [next = columns.begin()]() mutable { return *next++; });
}

inline Row columns_of(const Types& types, llvm::ArrayRef<TypeId> each,
                      llvm::ArrayRef<Value> values) {
  Row columns;
  for (size_t i = 0; i < each.size(); ++i)
    for_each_column(types, each[i], values[i], [&](const Value& x) { columns.push_back(x); });
  return columns;
}

// How a store takes its rows apart into a key and a value.
class Keying {
 public:
  Keying(const Types& types, const plan::Store& store)
      : types_(types),
        store_(store),
        rest_(store.key_type ? other_columns(types, store.row, store.key) : Columns()) {}

  Value key(llvm::ArrayRef<Value> row) const { return picked(store_.key_type, store_.key, row); }
  Value value(llvm::ArrayRef<Value> row) const { return picked(store_.value_type, rest_, row); }
  Row row(const Value& key, const Value& value) const {
    Row row(column_count_);
    put(store_.key_type, key, store_.key, row);
    put(store_.value_type, value, rest_, row);
    return row;
  }

 private:
  Value picked(TypeId type, const Columns& columns, llvm::ArrayRef<Value> row) const {
    return assemble(types_, type, [&, next = columns.begin()]() mutable { return row[*next++]; });
  }
  void put(TypeId type, const Value& value, const Columns& columns, Row& row) const {
    auto next = columns.begin();
    for_each_column(types_, type, value, [&](const Value& x) { row[*next++] = x; });
  }

  const Types& types_;
  const plan::Store& store_;
  const Columns rest_;
  const size_t column_count_ = store_.row ? column_count(types_, store_.row) : 0;
};

}  // namespace hfc::plan_interp
