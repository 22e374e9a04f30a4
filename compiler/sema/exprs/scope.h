// Where an expression stands, and what its names mean there.
#pragma once

#include <vector>

#include "compiler/sema/exprs/typed_expr.h"
#include "compiler/sema/types/type_names.h"

namespace hfc::sema {

struct Binding;

// A `fn` whose body is being checked.
struct Frame {
  const ast::Function* decl;
  Routine* instance;  // Null if it is inlined.
  const Frame* caller;
  size_t depth;
};

struct Loop {
  Variable* value = nullptr;  // Of `loop`: an Option of what `break` gives.
  bool is_left = false;
  bool gives_value = false;
};

// Which conveniences an expression has. Widening is for the built-in methods that a query calls.
enum class Dialect : uint8_t { Plain, Widening, Query };

// What is known about the rows that a query's aggregates range over.
struct GroupRows {
  bool may_be_none = false;
  TypedExpr* counts = nullptr;  // If set, only the rows for which it is true count.
  bool is_tested = false;       // The expression is evaluated only if some row counts.
};

// Where an expression stands. A value, so that work which waits can keep it.
struct Scope {
  enum class Aggregates : uint8_t { NotAllowed, Allowed, InsideOne };

  const Module* module = nullptr;
  const Generics* generics = nullptr;
  const Binding* names = nullptr;
  const Frame* frame = nullptr;
  Routine* returns_from = nullptr;
  Loop* loop = nullptr;
  Aggregates aggregates = Aggregates::NotAllowed;
  Dialect dialect = Dialect::Plain;
  GroupRows rows = {};
};

// What is passed to a function, method, operator or flow: a value, or text that is checked at
// each use in the scope where it was written.
struct Argument {
  TypedExpr* value = nullptr;
  const ast::Expr* text = nullptr;
  Scope scope = {};
  Ty declared = nullptr;  // Of a flow's constant argument.
  bool callable = false;

  SourceRange range() const { return value != nullptr ? value->range : text->range; }
};
using Arguments = std::vector<Argument>;

// One link in a chain of names, innermost first.
struct Binding {
  ast::Name name;
  const Binding* outer;
  Variable* variable = nullptr;
  Argument argument = {};               // If there is no variable.
  bool is_of_query = false;             // A source, or a column as `name` or as `source.name`.
  std::vector<std::string> clash = {};  // The columns that it could mean, if there are several.
};

}  // namespace hfc::sema
