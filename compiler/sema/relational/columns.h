// The columns that a query's rows have at one of its clauses, and the names that they go by.
#pragma once

#include <string>
#include <vector>

#include "compiler/sema/exprs/names.h"
#include "compiler/sema/relational/steps.h"

namespace hfc::sema {

struct Column {
  ast::Name name;
  std::string source;  // Empty for one that the query computes.
  Variable* variable;
  bool is_bare = true;  // Otherwise another has taken its name, and it is only `source.name`.
};

class Columns {
 public:
  Columns(ExprBuilder& exprs, Names& names) : exprs_(&exprs), names_(&names) {}

  // Adds the fields of `item`, and gives the pattern that binds them.
  Pat* add_source(const ast::Name& alias, Ty item);
  // Takes the bare name from any that has it.
  Variable* add(const ast::Name& name, Ty type);
  // Makes an Option of each column from `first` on.
  std::vector<Padding> pad(size_t first);
  void clear();

  // `outer`, with the columns and sources.
  Scope scope(Scope outer) const;
  Variables variables() const;
  // Null if `typed` is anything but a column.
  Column* find(const TypedExpr& typed);
  // All of them as one value. Reports names that clash at `at`.
  TypedExpr* row(SourceRange at) const;

  std::vector<Column> all;

 private:
  struct Source {
    ast::Name alias;
    Ty item;  // Null if its fields have become Options.
  };

  TypedExpr* record(const std::vector<const Column*>& fields, Ty type, SourceRange at) const;
  TypedExpr* row_of(const Source& source) const;

  ExprBuilder* exprs_;
  Names* names_;
  std::vector<Source> sources_;
};

}  // namespace hfc::sema
