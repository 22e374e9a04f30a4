// Values that are known before a run: literals, `const` and `param` items, the constants of the
// built-in types, and default values.
#pragma once

#include <map>

#include "compiler/sema/exprs/subexpressions.h"

namespace hfc::sema {

class Constants {
 public:
  Constants(ExprBuilder& exprs, Names& names, Subexpressions& inner)
      : solver_(exprs.solver()),
        reporter_(exprs.reporter()),
        exprs_(exprs),
        names_(names),
        inner_(inner) {}

  TypedExpr* check_literal(const ast::Literal& written, SourceRange at);
  // Checks an item when it is first asked for.
  const GlobalValue* global(Declared<ast::Constant> constant);
  // Such as `i64::MAX`. Null if there is none.
  TypedExpr* associated_constant(Ty owner, const ast::Name& name, SourceRange at);
  TypedExpr* default_value(Ty type, SourceRange at);

 private:
  Solver& solver_;
  Reporter& reporter_;
  ExprBuilder& exprs_;
  Names& names_;
  Subexpressions& inner_;
  std::map<const ast::Constant*, GlobalValue> globals_;
};

}  // namespace hfc::sema
