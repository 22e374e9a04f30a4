// Aggregates as queries have them. One skips a row if any of its arguments is None, and where it
// may be left with no rows, a result that needs some is an Option:
//
//   wavg(price, size)   ⇒   if count(price) == 0 { None } else { Some(...) }
//
// Inside the `...`, each built-in aggregate takes `if price.is_some() { Some(x) } else { None }`.
#pragma once

#include <vector>

#include "compiler/sema/exprs/subexpressions.h"

namespace hfc::sema {

class QueryAggregates {
 public:
  QueryAggregates(ExprBuilder& exprs, Names& names, Subexpressions& inner)
      : exprs_(exprs), names_(names), inner_(inner) {}

  // `optional` marks the parameters that are declared as Options.
  TypedExpr* call(const ast::Path& path, const Arguments& args, const std::vector<bool>& optional,
                  SourceRange at, const Scope& scope) const;
  // Gives a formula that needs rows as None, if there are none for which `counts` holds.
  TypedExpr* or_none(TypedExpr* formula, TypedExpr* counts) const;

 private:
  TypedExpr* call_built_in(const ast::Path& path, Arguments args, SourceRange at,
                           const Scope& scope) const;
  TypedExpr* call_defined(const ast::Path& path, Arguments args, const std::vector<bool>& optional,
                          SourceRange at, Scope scope) const;
  TypedExpr* only_if(TypedExpr* condition, TypedExpr* value) const;

  ExprBuilder& exprs_;
  Names& names_;
  Subexpressions& inner_;
};

}  // namespace hfc::sema
