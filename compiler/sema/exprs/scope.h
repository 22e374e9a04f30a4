// Where an expression stands, and what its names mean there.
#pragma once

#include <vector>

#include "compiler/sema/exprs/term.h"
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
};

// What is passed to a function, method, operator or flow: a value, or text that is checked at
// each use in the scope where it was written.
struct Argument {
  Term* value = nullptr;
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
  Argument argument = {};  // If there is no variable.
};

}  // namespace hfc::sema
