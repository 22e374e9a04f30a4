// The conversions that need not be written.
//
// Anywhere, a query's row converts to a struct with the same fields, and a decimal or a number
// literal to a decimal with no fewer places. In a query, other numbers also widen, a value becomes
// an Option, and a text literal becomes a time or a date.
#pragma once

#include <span>

#include "compiler/sema/exprs/expr_builder.h"
#include "compiler/sema/exprs/scope.h"

namespace hfc::sema {

class Conversions {
 public:
  explicit Conversions(ExprBuilder& exprs) : solver_(exprs.solver()), exprs_(exprs) {}

  // Gives `value` as a `wanted`, or reports that it is none.
  TypedExpr* fit(TypedExpr* value, Ty wanted, Dialect dialect);
  // What both types convert to in a query. If there is nothing of the kind, `a`.
  Ty common(Ty a, Ty b);
  // Makes the values of branches be of one type, which it gives.
  Ty fit_branches(std::span<TypedExpr*> values, Dialect dialect);
  // A condition, as a bool. In a query, None counts as false.
  TypedExpr* truth(TypedExpr* condition, Dialect dialect);

  // Whether they are different structs with the same fields, and one is a query's row.
  static bool reshapes(Ty from, Ty to);

 private:
  TypedExpr* widen(TypedExpr* value, Ty wanted);
  TypedExpr* reshape(TypedExpr* row, Ty wanted, Dialect dialect);

  Solver& solver_;
  ExprBuilder& exprs_;
};

// The time that a string literal spells. Reports one that spells none.
TypedExpr* time_literal(ExprBuilder& exprs, const TypedExpr& text, TypeKind kind);

}  // namespace hfc::sema
