// format! and the macros that are built on it.
#pragma once

#include <span>

#include "compiler/sema/exprs/functions.h"

namespace hfc::sema {

class Macros {
 public:
  Macros(ExprBuilder& exprs, Names& names, Subexpressions& inner, Functions& functions)
      : solver_(exprs.solver()),
        exprs_(exprs),
        names_(names),
        inner_(inner),
        functions_(functions) {}

  TypedExpr* check_macro(const ast::Expr& expr, const Scope& scope);

 private:
  struct FormatField;

  TypedExpr* check_format(std::span<const ast::Expr> args, SourceRange at, const Scope& scope);
  TypedExpr* format_field(TypedExpr* value, const FormatField& field, SourceRange at);

  Solver& solver_;
  ExprBuilder& exprs_;
  Names& names_;
  Subexpressions& inner_;
  Functions& functions_;
};

}  // namespace hfc::sema
