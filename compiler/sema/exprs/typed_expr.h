// Expressions while their types are inferred. A TypedExpr has the shape of the IR's Expr, but it
// stays where it is made, so that work which waited for a type can fill it in later.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/program.h"
#include "compiler/sema/types/solver.h"
#include "compiler/syntax/ast.h"

namespace hfc::sema {

struct Routine;
struct TypedExpr;

// Which methods use up the items of a variable; see iterators.h.
enum class Advanced : uint8_t {
  ByNext,
  ByNth,     // And by `next`. It is bound to an iterator, but also used as only a Vec can be.
  AsInRust,  // Also by `find`, `any` and their kin.
};

struct Variable {
  std::string name;
  Ty type;
  SourceRange range = {};
  const TypedExpr* origin = nullptr;   // What the pattern that binds it is matched against.
  const TypedExpr* let = nullptr;      // The Let that binds it, if one does.
  const Routine* passed_to = nullptr;  // The inlined code whose parameter it is.
  bool declared_mut = false;
  bool borrowed = false;      // Rust would have made it a `&mut` into its origin.
  bool destructured = false;  // Bound to a part of its origin.
  bool is_fn_parameter = false;
  bool is_accumulator = false;  // Of a step that works in place.
  bool mutated = false;
  bool is_column = false;  // Of a query's rows.
  Advanced advanced = Advanced::ByNext;
};

struct Pat {
  PatternKind kind;
  Ty type;
  SourceRange range;
  Variable* variable = nullptr;
  uint32_t index = 0;
  Literal literal = {};
  bool negative = false;   // Of an integer literal, whose bits do not tell.
  bool exclusive = false;  // Of a range. An open end is a Wildcard.
  std::vector<Pat*> parts = {};
};

template <class Visit>
void each_variable(const Pat& pattern, const Visit& visit) {
  if (pattern.variable != nullptr) visit(pattern.variable);
  for (const Pat* part : pattern.parts) each_variable(*part, visit);
}

// Parameters and a body: a closure, a constant expression, or a `fn` for one use.
struct Routine {
  SourceRange range = {};
  std::vector<Pat*> params = {};
  Ty result = nullptr;
  TypedExpr* body = nullptr;
  bool in_place = false;
  bool returns = false;  // Whether the body has a `return`.
  const ast::Function* decl = nullptr;
  std::vector<Ty> generics = {};
  bool assumed_pure = false;
  // Of a query's aggregates: the variables that are the same in all rows of a group, and whether
  // the formula has been made to work with no rows.
  std::vector<Variable*> group_keys = {};
  bool always_has_value = false;
};

struct GlobalValue {
  const ast::Constant* decl;
  Routine* value;
};

struct TypedExpr {
  ExprKind kind;
  Ty type;
  SourceRange range;
  std::vector<TypedExpr*> args = {};
  uint32_t index = 0;
  Builtin builtin = Builtin::Add;
  Literal literal = {};
  std::vector<Pat*> patterns = {};
  Variable* variable = nullptr;                 // Of a Local.
  const GlobalValue* global = nullptr;          // Of a Global.
  const Routine* callee = nullptr;              // Of a Call.
  std::optional<AggregateKind> aggregate = {};  // Makes a Call an aggregate call: (limit?, value?).
  std::string_view digits = {};                 // Of a float literal without a suffix, as written.
  bool negative = false;                        // Of an integer literal.
  bool is_implicit = false;                     // A Cast that is not written.
  bool discarded = false;                       // A call or operator that stands as a statement.
  bool dereferenced = false;                    // Written `*x`.
  bool borrowed = false;                        // Written `&mut x`.
  bool diverges = false;
  bool prepares_place = false;  // A Block that ends in a place, which stays one.
  bool is_argument = false;     // A Let that passes an argument to code which is inlined.
};

inline constexpr size_t kMaxExprs = 1'000'000;
inline constexpr size_t kMaxExpansionDepth = 1024;

[[noreturn]] void expands_too_far(Reporter& reporter, SourceRange at);

}  // namespace hfc::sema
