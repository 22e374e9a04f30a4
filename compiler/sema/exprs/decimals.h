// The types of arithmetic on decimals, and the conversions that bring its operands together.
//
//   price + tax    ⇒   add(widen(price), widen(tax)), of the type Decimal<38, the greater scale>
//   price < 0.5    ⇒   lt(price, widen(5 tenths))
#pragma once

#include "compiler/sema/exprs/terms.h"

namespace hfc::sema {

class Decimals {
 public:
  explicit Decimals(TermBuilder& terms) : solver_(terms.solver()), terms_(terms) {}

  static bool is(Ty type) { return Solver::is(type, TypeKind::Decimal); }
  // Of a decimal, or of the least one that holds any value of an integer type.
  static Digits digits_of(Ty type);
  // The least that holds both, or else as much of that as there can be.
  static Digits covering(Digits a, Digits b);
  // Whether it is made of number literals alone, by `+`, `-` and `*`.
  static bool is_spelled_out(const Term& term);

  // Such an expression, computed in decimals. Anything else, as it is.
  Term* exactly(Term* value);
  // Of a number of any type. It rounds, and fails if the result does not fit.
  Term* convert(Term* number, Digits digits);
  // With the same places, and all the digits that there can be.
  Term* widest(Term* decimal);

  // An arithmetic operator or a comparison, on two decimals.
  Term* binary(Builtin builtin, Term* left, Term* right, SourceRange at);
  // `place op= value`, as the value that the Update takes. Null if the result would need rounding.
  Term* update(Builtin builtin, Ty place, Term* value);
  Term* round(Term* decimal, const Term& places);

 private:
  Term* number(const std::string& text, SourceRange at);
  Term* real(Term* decimal);

  Solver& solver_;
  TermBuilder& terms_;
};

}  // namespace hfc::sema
