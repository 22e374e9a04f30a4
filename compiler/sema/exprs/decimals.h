// The types of arithmetic on decimals, and the conversions that bring its operands together.
//
//   price + tax    ⇒   add(widen(price), widen(tax)), of the type Decimal<38, the greater scale>
//   price < 0.5    ⇒   lt(price, widen(5 tenths))
#pragma once

#include "compiler/sema/exprs/expr_builder.h"

namespace hfc::sema {

class Decimals {
 public:
  explicit Decimals(ExprBuilder& exprs) : solver_(exprs.solver()), exprs_(exprs) {}

  static bool is(Ty type) { return Solver::is(type, TypeKind::Decimal); }
  // Of a decimal, or of the least one that holds any value of an integer type.
  static Digits digits_of(Ty type);
  // The least that holds both, or else as much of that as there can be.
  static Digits covering(Digits a, Digits b);
  // Whether it is made of number literals alone, by `+`, `-` and `*`.
  static bool is_spelled_out(const TypedExpr& typed);

  // Such an expression, computed in decimals. Anything else, as it is.
  TypedExpr* exactly(TypedExpr* value);
  // Of a number of any type. It rounds, and fails if the result does not fit.
  TypedExpr* convert(TypedExpr* number, Digits digits);
  // With the same places, and all the digits that there can be.
  TypedExpr* widest(TypedExpr* decimal);

  // An arithmetic operator or a comparison, on two decimals.
  TypedExpr* binary(Builtin builtin, TypedExpr* left, TypedExpr* right, SourceRange at);
  // `place op= value`, as the value that the Update takes. Null if the result would need rounding.
  TypedExpr* update(Builtin builtin, Ty place, TypedExpr* value);
  TypedExpr* round(TypedExpr* decimal, const TypedExpr& places);

 private:
  TypedExpr* number(const std::string& text, SourceRange at);
  TypedExpr* real(TypedExpr* decimal);

  Solver& solver_;
  ExprBuilder& exprs_;
};

}  // namespace hfc::sema
