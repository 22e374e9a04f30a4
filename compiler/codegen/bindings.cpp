#include "compiler/codegen/bindings.h"

#include <fmt/format.h>

namespace hfc::codegen {
namespace {

plan::Variables front(Bindings::Columns columns, size_t count) {
  return {columns.begin(), columns.begin() + static_cast<ptrdiff_t>(count)};
}

}  // namespace

void Bindings::bind(TypeId type, const std::string& value, Columns& columns) {
  const Types& types = spelling_.program.types;
  const size_t count = column_count(types, type);
  if (count == 0) return;
  values_[{type, front(columns, count)}] = value;
  if (!is_record(types.kind(type))) {
    columns = columns.subspan(1);
    return;
  }
  for (size_t i = 0; i < types[type].parts.size(); ++i) {
    bind(types.part(type, i), value + "." + spelling_.values.field(type, i), columns);
  }
}

void Bindings::bind_row(const plan::Store& store, const std::string& key, const std::string& value,
                        const plan::Variables& row) {
  bind_all(store.key_type, key, pick(row, store.key));
  bind_all(store.value_type, value,
           pick(row, other_columns(spelling_.program.types, store.row, store.key)));
}

std::string Bindings::take(TypeId type, Columns& columns) const {
  return assemble(type, columns, true);
}

std::vector<std::string> Bindings::each(const std::vector<TypeId>& types, Columns columns) const {
  std::vector<std::string> values;
  values.reserve(types.size());
  for (const TypeId type : types) values.push_back(take(type, columns));
  return values;
}

std::string Bindings::key_of(const plan::Store& store, const plan::Variables& row) const {
  return value(store.key_type, pick(row, store.key));
}

std::string Bindings::value_of(const plan::Store& store, const plan::Variables& row) const {
  return value(store.value_type,
               pick(row, other_columns(spelling_.program.types, store.row, store.key)));
}

std::string Bindings::assemble(TypeId type, Columns& columns, bool typed) const {
  const Types& types = spelling_.program.types;
  const size_t count = column_count(types, type);
  const auto found = values_.find({type, front(columns, count)});
  if (found != values_.end() || !is_record(types.kind(type))) {
    assert(found != values_.end());
    columns = columns.subspan(count);
    return found->second;
  }
  std::vector<std::string> fields;
  for (const TypeId part : types[type].parts) {
    fields.push_back(assemble(part, columns, types[type].parts.size() == 1));
  }
  return fmt::format("{}{{{}}}", typed ? spelling_.type(type) : "", fmt::join(fields, ", "));
}

}  // namespace hfc::codegen
