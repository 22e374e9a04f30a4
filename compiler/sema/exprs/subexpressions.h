// The way back from a part of the checker to the whole. Expressions nest, so a part that has one
// inside what it checks asks for it here, and need not know the other parts.
#pragma once

#include <span>

#include "compiler/sema/exprs/conversions.h"
#include "compiler/sema/exprs/names.h"

namespace hfc::sema {

class Subexpressions {
 public:
  Subexpressions(const Subexpressions&) = delete;
  Subexpressions& operator=(const Subexpressions&) = delete;

  TypedExpr* check(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check(const ast::Expr& expr, const Scope& scope, Ty expected);
  // Closures are left unchecked.
  Arguments check_arguments(std::span<const ast::Expr> exprs, const Scope& scope);
  TypedExpr* value_of(const Argument& argument);
  // Calls whatever `path` names.
  virtual TypedExpr* call(const ast::Path& path, const Arguments& args, SourceRange at,
                          const Scope& scope) = 0;

 protected:
  Subexpressions(ExprBuilder& exprs, Names& names)
      : solver_(exprs.solver()), exprs_(exprs), names_(names) {}
  ~Subexpressions() = default;

  Solver& solver_;
  ExprBuilder& exprs_;
  Names& names_;

 private:
  virtual TypedExpr* check_by_kind(const ast::Expr& expr, const Scope& scope) = 0;
};

}  // namespace hfc::sema
