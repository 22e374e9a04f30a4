// Blocks, branches, loops and jumps.
#pragma once

#include <deque>
#include <span>

#include "compiler/sema/exprs/patterns.h"

namespace hfc::sema {

class Statements {
 public:
  Statements(TermBuilder& terms, Names& names, Subexpressions& inner, Patterns& patterns)
      : solver_(terms.solver()),
        reporter_(terms.reporter()),
        terms_(terms),
        names_(names),
        inner_(inner),
        patterns_(patterns) {}

  Term* check_block(std::span<const ast::Expr> statements, bool has_value, SourceRange at,
                    Scope scope);
  Term* check_if(const ast::Expr& expr, const Scope& scope);
  Term* check_match(const ast::Expr& expr, const Scope& scope);
  Term* check_loop(const ast::Expr& expr, Scope scope);
  Term* check_jump(const ast::Expr& expr, const Scope& scope);
  // `subject?`
  Term* check_try(Term* subject, SourceRange at, const Scope& scope);
  // `(a, b) = value`
  Term* check_tuple_assignment(const ast::Expr& expr, const Scope& scope);

 private:
  Term* check_let(const ast::Expr& expr, Advanced advanced, Scope& scope);
  Term* check_condition(const ast::Expr& expr, const Scope& scope);
  Term* leave(Term* value, SourceRange at, const Scope& scope);

  Solver& solver_;
  Reporter& reporter_;
  TermBuilder& terms_;
  Names& names_;
  Subexpressions& inner_;
  Patterns& patterns_;
  std::deque<Loop> loops_;
};

}  // namespace hfc::sema
