// The built-in functions: free ones, those that belong to a type, and the aggregates.
#pragma once

#include "compiler/sema/exprs/methods.h"
#include "compiler/sema/exprs/operators.h"

namespace hfc::sema {

class BuiltIns {
 public:
  BuiltIns(ExprBuilder& exprs, Names& names, Operators& operators, Subexpressions& inner,
           Constants& constants, Methods& methods, Functions& functions)
      : solver_(exprs.solver()),
        exprs_(exprs),
        names_(names),
        operators_(operators),
        inner_(inner),
        constants_(constants),
        methods_(methods),
        functions_(functions) {}

  // Null if `path` names none.
  TypedExpr* call_built_in(const ast::Path& path, const Arguments& args, SourceRange at,
                           const Scope& scope);
  // `Owner::name(args)`.
  TypedExpr* call_associated(Ty owner, const ast::Path& path, const Arguments& args, SourceRange at,
                             const Scope& scope);

 private:
  TypedExpr* local_bar(const Arguments& args, SourceRange at, const Scope& scope);
  void aggregate_decimals(TypedExpr* call, AggregateKind kind);
  TypedExpr* timestamp_literal(const Arguments& args, const ast::Name& name);
  TypedExpr* check_aggregate(AggregateKind kind, const ast::Name& name, const Arguments& args,
                             SourceRange at);
  void require_summable(Ty column, AggregateKind kind, const ast::Name& name, SourceRange at);

  Solver& solver_;
  ExprBuilder& exprs_;
  Names& names_;
  Operators& operators_;
  Subexpressions& inner_;
  Constants& constants_;
  Methods& methods_;
  Functions& functions_;
};

}  // namespace hfc::sema
