// Unary and binary operators, assignments, casts, fields and subscripts, on operands that are
// already expressions.
#pragma once

#include <string>

#include "compiler/sema/exprs/names.h"

namespace hfc::sema {

class Operators {
 public:
  Operators(ExprBuilder& exprs, Names& names)
      : solver_(exprs.solver()), reporter_(exprs.reporter()), exprs_(exprs), names_(names) {}

  TypedExpr* unary(const std::string& op, TypedExpr* operand, SourceRange at);
  TypedExpr* binary(const std::string& op, TypedExpr* left, TypedExpr* right, SourceRange at);
  TypedExpr* cast(TypedExpr* value, Ty target, SourceRange at);
  TypedExpr* field(TypedExpr* record, const ast::Name& label, SourceRange at);
  TypedExpr* index(TypedExpr* all, TypedExpr* key, SourceRange at);

 private:
  void check_arithmetic(TypedExpr* typed, Ty result, const std::string& op);
  void check_decimals(TypedExpr* typed, Ty result, const std::string& op);
  void check_time_arithmetic(TypedExpr* typed, Ty result, const std::string& op);
  void refuse_operands(const TypedExpr* typed, const std::string& op);
  void require_integer(Ty type, SourceRange at);
  TypedExpr* variant_number(TypedExpr* choice);

  Solver& solver_;
  Reporter& reporter_;
  ExprBuilder& exprs_;
  Names& names_;
};

}  // namespace hfc::sema
