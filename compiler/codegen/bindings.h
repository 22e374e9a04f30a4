// The C++ expression for each variable of a path.
//
// A plan's rows are flat, but functions and stores take nested values. So a value is taken apart
// only by naming its fields, and is put together again only if no such value is at hand.
#pragma once

#include <map>
#include <span>

#include "compiler/codegen/spelling.h"

namespace hfc::codegen {

class Bindings {
 public:
  using Columns = std::span<const plan::Variable>;

  explicit Bindings(const Spelling& spelling) : spelling_(spelling) {}

  // Makes the first of `columns` stand for those of a value, and removes them from the span.
  void bind(TypeId type, const std::string& value, Columns& columns);
  void bind_all(TypeId type, const std::string& value, Columns columns) {
    bind(type, value, columns);
  }
  // Binds a store's row to its key and its value.
  void bind_row(const plan::Store& store, const std::string& key, const std::string& value,
                const plan::Variables& row);

  // The value that the first of `columns` make up. They are removed from the span.
  std::string take(TypeId type, Columns& columns) const;
  std::string value(TypeId type, Columns columns) const { return take(type, columns); }
  std::vector<std::string> each(const std::vector<TypeId>& types, Columns columns) const;
  std::string key_of(const plan::Store& store, const plan::Variables& row) const;
  std::string value_of(const plan::Store& store, const plan::Variables& row) const;

 private:
  std::string assemble(TypeId type, Columns& columns, bool typed) const;

  const Spelling& spelling_;
  std::map<std::pair<TypeId, plan::Variables>, std::string> values_;
};

}  // namespace hfc::codegen
