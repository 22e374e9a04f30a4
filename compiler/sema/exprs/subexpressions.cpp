#include "compiler/sema/exprs/subexpressions.h"

namespace hfc::sema {

TypedExpr* Subexpressions::check(const ast::Expr& expr, const Scope& scope) {
  const auto deeper = exprs_.nest(expr.range);
  return check_by_kind(expr, scope);
}

TypedExpr* Subexpressions::check(const ast::Expr& expr, const Scope& scope, Ty expected) {
  TypedExpr* typed = check(expr, scope);
  if (scope.dialect != Dialect::Plain || Conversions::reshapes(typed->type, expected) ||
      Solver::is(expected, TypeKind::Decimal))
    return Conversions(exprs_).fit(typed, expected, scope.dialect);
  const bool has_tail = expr.kind == ast::Expr::Kind::Block && expr.has_value;
  solver_.expect(expected, typed->type, has_tail ? expr.args.back().range : expr.range);
  return typed;
}

Arguments Subexpressions::check_arguments(std::span<const ast::Expr> exprs, const Scope& scope) {
  Arguments args;
  args.reserve(exprs.size());
  for (const ast::Expr& expr : exprs) {
    args.push_back(names_.is_callable(expr, scope) ? names_.unchecked(expr, scope)
                                                   : Argument{check(expr, scope)});
  }
  return args;
}

TypedExpr* Subexpressions::value_of(const Argument& argument) {
  if (argument.value != nullptr) return argument.value;
  if (!argument.callable) {
    return argument.declared != nullptr ? check(*argument.text, argument.scope, argument.declared)
                                        : check(*argument.text, argument.scope);
  }
  if (argument.text->kind == ast::Expr::Kind::Path) return check(*argument.text, argument.scope);
  return exprs_.error(
      diag::kMisplacedClosure, argument.range(), "a closure is not a value",
      "a closure can be called, or passed to an operator, flow, method or function");
}

}  // namespace hfc::sema
