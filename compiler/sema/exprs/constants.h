// Values that are known before a run: literals, `const` and `param` items, the constants of the
// built-in types, and default values.
#pragma once

#include <map>

#include "compiler/sema/exprs/subexpressions.h"

namespace hfc::sema {

class Constants {
 public:
  Constants(TermBuilder& terms, Names& names, Subexpressions& inner)
      : solver_(terms.solver()),
        reporter_(terms.reporter()),
        terms_(terms),
        names_(names),
        inner_(inner) {}

  Term* check_literal(const ast::Literal& written, SourceRange at);
  // Checks an item when it is first asked for.
  const GlobalValue* global(Declared<ast::Constant> constant);
  // Such as `i64::MAX`. Null if there is none.
  Term* associated_constant(Ty owner, const ast::Name& name, SourceRange at);
  Term* default_value(Ty type, SourceRange at);

 private:
  Solver& solver_;
  Reporter& reporter_;
  TermBuilder& terms_;
  Names& names_;
  Subexpressions& inner_;
  std::map<const ast::Constant*, GlobalValue> globals_;
};

}  // namespace hfc::sema
