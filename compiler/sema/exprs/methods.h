// Method calls, which wait for the receiver's type and are then looked up in the library's tables.
#pragma once

#include <string_view>

#include "compiler/sema/exprs/functions.h"
#include "compiler/sema/exprs/library.h"

namespace hfc::sema {

// Reports a time zone or a pattern that is a constant, and is wrong.
void check_constant_arguments(TermBuilder& terms, const Term& call);

class Methods {
 public:
  Methods(TermBuilder& terms, Names& names, Subexpressions& inner, Functions& functions)
      : solver_(terms.solver()),
        reporter_(terms.reporter()),
        terms_(terms),
        names_(names),
        inner_(inner),
        functions_(functions) {}

  Term* check_method(const ast::Expr& expr, const Scope& scope);
  // The receiver is the first argument.
  Term* call_method(const ast::Path& name, const Arguments& args, SourceRange at,
                    const Scope& scope);
  Term* apply(const Method& method, Ty owner, const Arguments& args, SourceRange at,
              const Scope& scope);

 private:
  Term* resolve_method(const ast::Path& name, Arguments args, SourceRange at, const Scope& scope);
  Term* table_argument(std::string_view wanted, const Argument& argument, Letters& letters,
                       const Scope& scope);
  void warn_if_unsigned(const Term& receiver, const ast::Name& method);
  Term* sum_of_decimals(const Term* sum);
  void check_builtin_types(const Term* term);
  Term* reveal(Term* lattice, SourceRange at);
  Term* report_no_method(Ty receiver, const ast::Name& name, size_t given);

  Solver& solver_;
  Reporter& reporter_;
  TermBuilder& terms_;
  Names& names_;
  Subexpressions& inner_;
  Functions& functions_;
};

}  // namespace hfc::sema
