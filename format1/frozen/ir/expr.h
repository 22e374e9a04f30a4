// Typed expressions and functions. Names are resolved and generics instantiated.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "format1/frozen/ir/types.h"
#include "format1/frozen/support/source.h"

namespace frozen {

enum class Builtin : uint8_t {
#define FROZEN_BUILTIN(id, name, effect) id,
#include "format1/frozen/ir/builtins.def"
};
enum class Effect : uint8_t { Pure, Mutates, Impure };

std::string_view builtin_name(Builtin builtin);
Effect builtin_effect(Builtin builtin);

// A bool, char, integer (u64 by its bits), time or duration is an int64_t.
using Literal = std::variant<int64_t, double, std::string>;

enum class PatternKind : uint8_t {
  Wildcard,
  Bind,     // Copies into local `index`; then, in `x @ p`, also matches parts[0].
  Literal,  // Equals `literal`.
  Range,    // From parts[0] to parts[1], both literals and both included.
  Record,   // A tuple or struct: one part per field.
  Variant,  // Variant `index`, its payload matching parts[0]. None is 0, with no part; Some is 1.
  Or,       // Any of the parts, which bind the same locals.
};

struct Pattern {
  PatternKind kind = PatternKind::Wildcard;
  TypeId type = {};
  uint32_t index = 0;
  Literal literal = {};
  std::vector<Pattern> parts = {};

  friend bool operator==(const Pattern&, const Pattern&) = default;
};

// Arguments are evaluated from left to right, and the value of an Assign or Update before its
// place. A place is a Local, or a Field or Index of a place. Break, Continue and Return take
// whatever type their context wants.
enum class ExprKind : uint8_t {
  Literal,
  Local,    // Function::locals[index].
  Global,   // Program::globals[index].
  Record,   // A tuple or struct of args, in the order of the type's fields.
  Variant,  // Variant `index` with the payload args[0]. None is 0, with no argument; Some is 1.
  List,     // A Vec of args.
  Field,    // Field `index` of the tuple or struct args[0].
  Call,     // Program::functions[index] on args.
  Builtin,  // `builtin` on args.
  Lambda,   // Only as a builtin's argument: |patterns| args[0]. Its type is that of its result.
  If,       // args: condition, then, else.
  Match,    // args: the subject, then Arms. Exhaustive.
  Arm,      // patterns[0] if args[0] => args[1]. With no guard written, args[0] is `true`.
  Block,    // args in order, giving the last one's value. Never empty.
  Let,      // In a Block: binds patterns[0], which cannot fail, to args[0].
  Assign,   // args[0] = args[1].
  Update,   // args[0] = `builtin`(args[0], args[1]).
  For,      // for patterns[0] in args[0] { args[1] }.
  While,    // while args[0] { args[1] }.
  Break,
  Continue,
  Return,  // Leaves the innermost Lambda or function with args[0].
};

struct Expr {
  ExprKind kind = ExprKind::Record;
  TypeId type = {};
  SourceRange range = {};
  std::vector<Expr> args = {};
  uint32_t index = 0;
  Builtin builtin = Builtin::Add;
  Literal literal = {};
  std::vector<Pattern> patterns = {};

  bool is(Builtin which) const { return kind == ExprKind::Builtin && builtin == which; }
};

// Calls `visit` on an expression and then on everything inside it.
template <class ExprOrConst, class Visit>
void walk(ExprOrConst& expr, const Visit& visit) {
  visit(expr);
  for (auto& arg : expr.args) walk(arg, visit);
}

// An assignment, or a builtin such as `push`.
inline bool changes_first_argument(ExprKind kind, Builtin builtin) {
  return kind == ExprKind::Assign || kind == ExprKind::Update ||
         (kind == ExprKind::Builtin && builtin_effect(builtin) == Effect::Mutates);
}
inline bool changes_first_argument(const Expr& expr) {
  return changes_first_argument(expr.kind, expr.builtin);
}

// What is left of an expression once fields and indexes are peeled off it.
inline const Expr& place_root(const Expr& expr) {
  return expr.kind == ExprKind::Field || expr.is(Builtin::Index) ? place_root(expr.args[0]) : expr;
}
inline bool is_place(const Expr& expr) { return place_root(expr).kind == ExprKind::Local; }

// The Local that an expression itself changes, or part of which it does; else null.
inline const Expr* assigned_local(const Expr& expr) {
  return changes_first_argument(expr) && is_place(expr.args[0]) ? &place_root(expr.args[0])
                                                                : nullptr;
}

struct Local {
  std::string name;  // Not unique. Each local is bound in exactly one pattern, Or aside.
  TypeId type;
};

// A `fn` at one list of types, an operator's closure, or a constant expression (no parameters).
// It captures nothing. Every local may be assigned to.
struct Function {
  std::string name = {};  // Empty for a closure or constant expression. Not unique.
  SourceRange range = {};
  std::vector<Pattern> params = {};  // None can fail.
  TypeId result = {};
  std::vector<Local> locals = {};
  Expr body = {};
  // The step of a scan, or of a fold or reduce that gives (): params[0] is then a plain Bind, and
  // the caller sees what the body assigns to it.
  bool in_place = false;
  std::string header = {};    // If not empty, this is an extern C++ function and has no body.
  bool assumed_pure = false;  // Of an extern function.
};
using FunctionId = Id<Function>;

}  // namespace frozen
