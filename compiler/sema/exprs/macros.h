// format! and the macros that are built on it.
#pragma once

#include <span>

#include "compiler/sema/exprs/functions.h"

namespace hfc::sema {

class Macros {
 public:
  Macros(TermBuilder& terms, Names& names, Subexpressions& inner, Functions& functions)
      : solver_(terms.solver()),
        terms_(terms),
        names_(names),
        inner_(inner),
        functions_(functions) {}

  Term* check_macro(const ast::Expr& expr, const Scope& scope);

 private:
  struct FormatField;

  Term* check_format(std::span<const ast::Expr> args, SourceRange at, const Scope& scope);
  Term* format_field(Term* value, const FormatField& field, SourceRange at);

  Solver& solver_;
  TermBuilder& terms_;
  Names& names_;
  Subexpressions& inner_;
  Functions& functions_;
};

}  // namespace hfc::sema
