// Blocks, branches, loops and jumps.
#pragma once

#include <deque>
#include <span>

#include "compiler/sema/exprs/patterns.h"

namespace hfc::sema {

class Statements {
 public:
  Statements(ExprBuilder& exprs, Names& names, Subexpressions& inner, Patterns& patterns)
      : solver_(exprs.solver()),
        reporter_(exprs.reporter()),
        exprs_(exprs),
        names_(names),
        inner_(inner),
        patterns_(patterns) {}

  TypedExpr* check_block(std::span<const ast::Expr> statements, bool has_value, SourceRange at,
                         Scope scope);
  TypedExpr* check_if(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_match(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_loop(const ast::Expr& expr, Scope scope);
  TypedExpr* check_jump(const ast::Expr& expr, const Scope& scope);
  // `subject?`
  TypedExpr* check_try(TypedExpr* subject, SourceRange at, const Scope& scope);
  // `(a, b) = value`
  TypedExpr* check_tuple_assignment(const ast::Expr& expr, const Scope& scope);

 private:
  TypedExpr* check_let(const ast::Expr& expr, Advanced advanced, Scope& scope);
  TypedExpr* check_condition(const ast::Expr& expr, const Scope& scope);
  TypedExpr* leave(TypedExpr* value, SourceRange at, const Scope& scope);

  Solver& solver_;
  Reporter& reporter_;
  ExprBuilder& exprs_;
  Names& names_;
  Subexpressions& inner_;
  Patterns& patterns_;
  std::deque<Loop> loops_;
};

}  // namespace hfc::sema
