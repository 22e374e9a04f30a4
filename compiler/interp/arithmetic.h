// Checked arithmetic. Integers of every width are computed exactly, then tested against their type.
#pragma once

#include "compiler/interp/evaluator.h"

namespace hfc::interp {

// An operation in the source, and the type of its result.
struct Operation {
  const Evaluator& evaluator;
  SourceRange range;
  TypeId type;

  const Types& types() const { return evaluator.program().types; }
  TypeKind kind() const { return types().kind(type); }
  [[noreturn]] void fail(std::string_view cause) const { evaluator.fail(range, cause); }
};

bool fits(Wide number, TypeKind kind);
// `number`, unless it overflows the result type.
Value checked(const Operation& at, Wide number);

// Add to Shr, and Pow.
Value binary(const Operation& at, Builtin builtin, const Value& a, const Value& b);
// WrappingAdd to WrappingMul.
Value wrapping(const Operation& at, Builtin builtin, Wide a, Wide b);
// Neg, Not, Abs, Cast, and the functions of an f64.
Value unary(const Operation& at, Builtin builtin, const Value& a);
Value sum(const Operation& at, const Items& numbers);

// To a multiple of `unit`, which is positive.
Wide round_down(Wide number, Wide unit);

}  // namespace hfc::interp
