// Patterns, and the variables that they bind.
#pragma once

#include <vector>

#include "compiler/sema/exprs/constants.h"

namespace hfc::sema {

class Patterns {
 public:
  Patterns(ExprBuilder& exprs, Names& names, Constants& constants)
      : solver_(exprs.solver()),
        reporter_(exprs.reporter()),
        exprs_(exprs),
        names_(names),
        constants_(constants) {}

  // Adds the variables to `scope`. `origin` is the value that is matched, if there is one.
  Pat* check_pattern(const ast::Pattern& written, Ty type, const TypedExpr* origin, Scope& scope);

 private:
  using Bound = std::vector<Variable*>;

  Pat* pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* name_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* literal_pattern(TypedExpr* value, Ty type, SourceRange at);
  Pat* range_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* tuple_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* struct_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* constructor_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* row_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  void match_row(const ast::Pattern& written, const std::vector<Pat*>& parts, Pat& row);
  Pat* or_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* bad_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);

  Solver& solver_;
  Reporter& reporter_;
  ExprBuilder& exprs_;
  Names& names_;
  Constants& constants_;
};

}  // namespace hfc::sema
