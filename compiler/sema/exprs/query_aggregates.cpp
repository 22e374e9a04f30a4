#include "compiler/sema/exprs/query_aggregates.h"

#include <algorithm>
#include <set>

#include "compiler/sema/exprs/library.h"

namespace hfc::sema {
namespace {

bool differs_by_row(const TypedExpr& typed) {
  if (typed.aggregate) return false;
  if (const Variable* const variable = typed.variable) {
    return variable->is_column || (variable->let != nullptr && differs_by_row(*variable->let));
  }
  return std::ranges::any_of(typed.args, [](const TypedExpr* arg) { return differs_by_row(*arg); });
}

bool is_constant(const TypedExpr& typed) {
  return typed.variable == nullptr && !typed.aggregate &&
         std::ranges::all_of(typed.args, [](const TypedExpr* arg) { return is_constant(*arg); });
}

// Whether it unwraps an aggregate, or divides by what may be a count or a sum.
bool needs_rows(const TypedExpr& typed, std::set<const Routine*>& seen) {
  if (typed.aggregate || (typed.kind == ExprKind::Let && differs_by_row(typed))) return false;
  if (typed.kind == ExprKind::Builtin || typed.kind == ExprKind::Update) {
    if (typed.builtin == Builtin::Unwrap && typed.args[0]->aggregate) return true;
    if ((typed.builtin == Builtin::Div || typed.builtin == Builtin::Rem) &&
        !is_constant(*typed.args[1]))
      return true;
  }
  const Routine* const callee = typed.callee;
  if (callee != nullptr && callee->body != nullptr && !is_constant(typed) &&
      seen.insert(callee).second && needs_rows(*callee->body, seen)) {
    return true;
  }
  return std::ranges::any_of(typed.args,
                             [&](const TypedExpr* arg) { return needs_rows(*arg, seen); });
}

}  // namespace

TypedExpr* QueryAggregates::call(const ast::Path& path, const Arguments& args,
                                 const std::vector<bool>& optional, SourceRange at,
                                 const Scope& scope) const {
  if (scope.aggregates == Scope::Aggregates::NotAllowed) {
    return exprs_.error(
        diag::kMisplacedAggregate, path.last().range,
        fmt::format("`{}` is an aggregate, which only a `select` can compute", path.last().text),
        "make it a column of a `select`, and use that in the clauses after it");
  }
  std::vector<TypedExpr*> values;
  for (const Argument& argument : args) {
    if (argument.value != nullptr) values.push_back(argument.value);
  }
  const bool defined =
      names_.find_item(&Module::functions, path, scope) || !written_aggregate(path).empty();
  return exprs_.once_known(values, at, [=, *this, &path] {
    return defined ? call_defined(path, args, optional, at, scope)
                   : call_built_in(path, args, at, scope);
  });
}

TypedExpr* QueryAggregates::call_built_in(const ast::Path& path, Arguments args, SourceRange at,
                                          const Scope& scope) const {
  const GroupRows& rows = scope.rows;
  if (args.empty() && rows.counts != nullptr) args.push_back({exprs_.boolean(true, at)});
  if (args.empty() || args.back().value == nullptr) return inner_.call(path, args, at, scope);
  TypedExpr*& value = args.back().value;
  const bool was_optional = Solver::is(value->type, TypeKind::Option);
  const bool needs_some =
      !has_value_on_nothing(find_aggregate(path, args.size()).value_or(AggregateKind::Count));
  if (rows.counts != nullptr) {
    value = only_if(rows.counts, value);
  } else if (rows.may_be_none && needs_some) {
    value = exprs_.optional(value);
  }
  TypedExpr* result = inner_.call(path, args, at, scope);
  return rows.is_tested && needs_some && !was_optional ? exprs_.unwrap(result) : result;
}

TypedExpr* QueryAggregates::call_defined(const ast::Path& path, Arguments args,
                                         const std::vector<bool>& optional, SourceRange at,
                                         Scope scope) const {
  GroupRows& rows = scope.rows;
  bool untested = rows.may_be_none && !rows.is_tested;
  for (size_t i = 0; i < args.size(); ++i) {
    TypedExpr*& value = args[i].value;
    if (optional[i] || value == nullptr || !Solver::is(value->type, TypeKind::Option) ||
        !differs_by_row(*value)) {
      continue;
    }
    TypedExpr* present = exprs_.is_some(value);
    rows.counts = rows.counts == nullptr
                      ? present
                      : exprs_.make(Builtin::And, present->type, at, {rows.counts, present});
    value = exprs_.unwrap(value);
    untested = true;
  }
  rows.is_tested |= untested;
  TypedExpr* formula = inner_.call(path, args, at, scope);
  return untested ? or_none(formula, rows.counts) : formula;
}

TypedExpr* QueryAggregates::or_none(TypedExpr* formula, TypedExpr* counts) const {
  const SourceRange at = formula->range;
  return exprs_.once_known({formula}, at, [=, *this] {
    std::set<const Routine*> seen;
    if (!needs_rows(*formula, seen)) return formula;
    Solver& solver = exprs_.solver();
    TypedExpr* count = exprs_.make(ExprKind::Call, solver.make(TypeKind::I64), at);
    count->aggregate = AggregateKind::Count;
    if (counts != nullptr) count->args = {only_if(counts, exprs_.boolean(true, at))};
    TypedExpr* any = exprs_.make(Builtin::Ne, solver.make(TypeKind::Bool), at,
                                 {count, exprs_.literal(TypeKind::I64, int64_t{0}, at)});
    return only_if(any, formula);
  });
}

TypedExpr* QueryAggregates::only_if(TypedExpr* condition, TypedExpr* value) const {
  TypedExpr* present = exprs_.optional(value);
  return exprs_.make(ExprKind::If, present->type, value->range,
                     {condition, present, exprs_.variant(present->type, 0, nullptr, value->range)});
}

}  // namespace hfc::sema
