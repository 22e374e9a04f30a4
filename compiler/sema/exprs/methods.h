// Method calls, which wait for the receiver's type and are then looked up in the library's tables.
#pragma once

#include <string_view>

#include "compiler/sema/exprs/functions.h"
#include "compiler/sema/exprs/library.h"

namespace hfc::sema {

// Reports a time zone or a pattern that is a constant, and is wrong.
void check_constant_arguments(ExprBuilder& exprs, const TypedExpr& call);

class Methods {
 public:
  Methods(ExprBuilder& exprs, Names& names, Subexpressions& inner, Functions& functions)
      : solver_(exprs.solver()),
        reporter_(exprs.reporter()),
        exprs_(exprs),
        names_(names),
        inner_(inner),
        functions_(functions) {}

  TypedExpr* check_method(const ast::Expr& expr, const Scope& scope);
  // The receiver is the first argument.
  TypedExpr* call_method(const ast::Path& name, const Arguments& args, SourceRange at,
                         const Scope& scope);
  TypedExpr* apply(const Method& method, Ty owner, const Arguments& args, SourceRange at,
                   const Scope& scope);

 private:
  TypedExpr* resolve_method(const ast::Path& name, Arguments args, SourceRange at,
                            const Scope& scope);
  TypedExpr* table_argument(std::string_view wanted, const Argument& argument, Letters& letters,
                            const Scope& scope);
  void warn_if_unsigned(const TypedExpr& receiver, const ast::Name& method);
  TypedExpr* sum_of_decimals(const TypedExpr* sum);
  void check_builtin_types(const TypedExpr* typed);
  TypedExpr* reveal(TypedExpr* lattice, SourceRange at);
  TypedExpr* report_no_method(Ty receiver, const ast::Name& name, size_t given);

  Solver& solver_;
  Reporter& reporter_;
  ExprBuilder& exprs_;
  Names& names_;
  Subexpressions& inner_;
  Functions& functions_;
};

}  // namespace hfc::sema
