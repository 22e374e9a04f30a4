#include "compiler/sema/exprs/query_aggregates.h"

#include <algorithm>
#include <set>

#include "compiler/sema/exprs/library.h"

namespace hfc::sema {
namespace {

bool differs_by_row(const Term& term) {
  if (term.aggregate) return false;
  if (const Variable* const variable = term.variable) {
    return variable->is_column || (variable->let != nullptr && differs_by_row(*variable->let));
  }
  return std::ranges::any_of(term.args, [](const Term* arg) { return differs_by_row(*arg); });
}

bool is_constant(const Term& term) {
  return term.variable == nullptr && !term.aggregate &&
         std::ranges::all_of(term.args, [](const Term* arg) { return is_constant(*arg); });
}

// Whether it unwraps an aggregate, or divides by what may be a count or a sum.
bool needs_rows(const Term& term, std::set<const Routine*>& seen) {
  if (term.aggregate || (term.kind == ExprKind::Let && differs_by_row(term))) return false;
  if (term.kind == ExprKind::Builtin || term.kind == ExprKind::Update) {
    if (term.builtin == Builtin::Unwrap && term.args[0]->aggregate) return true;
    if ((term.builtin == Builtin::Div || term.builtin == Builtin::Rem) &&
        !is_constant(*term.args[1]))
      return true;
  }
  const Routine* const callee = term.callee;
  if (callee != nullptr && callee->body != nullptr && !is_constant(term) &&
      seen.insert(callee).second && needs_rows(*callee->body, seen)) {
    return true;
  }
  return std::ranges::any_of(term.args, [&](const Term* arg) { return needs_rows(*arg, seen); });
}

}  // namespace

Term* QueryAggregates::call(const ast::Path& path, const Arguments& args,
                            const std::vector<bool>& optional, SourceRange at,
                            const Scope& scope) const {
  if (scope.aggregates == Scope::Aggregates::NotAllowed) {
    return terms_.error(
        diag::kMisplacedAggregate, path.last().range,
        fmt::format("`{}` is an aggregate, which only a `select` can compute", path.last().text),
        "make it a column of a `select`, and use that in the clauses after it");
  }
  std::vector<Term*> values;
  for (const Argument& argument : args) {
    if (argument.value != nullptr) values.push_back(argument.value);
  }
  const bool defined =
      names_.find_item(&Module::functions, path, scope) || !written_aggregate(path).empty();
  return terms_.once_known(values, at, [=, *this, &path] {
    return defined ? call_defined(path, args, optional, at, scope)
                   : call_built_in(path, args, at, scope);
  });
}

Term* QueryAggregates::call_built_in(const ast::Path& path, Arguments args, SourceRange at,
                                     const Scope& scope) const {
  const GroupRows& rows = scope.rows;
  if (args.empty() && rows.counts != nullptr) args.push_back({terms_.boolean(true, at)});
  if (args.empty() || args.back().value == nullptr) return inner_.call(path, args, at, scope);
  Term*& value = args.back().value;
  const bool was_optional = Solver::is(value->type, TypeKind::Option);
  const bool needs_some =
      !has_value_on_nothing(find_aggregate(path, args.size()).value_or(AggregateKind::Count));
  if (rows.counts != nullptr) {
    value = only_if(rows.counts, value);
  } else if (rows.may_be_none && needs_some) {
    value = terms_.optional(value);
  }
  Term* result = inner_.call(path, args, at, scope);
  return rows.is_tested && needs_some && !was_optional ? terms_.unwrap(result) : result;
}

Term* QueryAggregates::call_defined(const ast::Path& path, Arguments args,
                                    const std::vector<bool>& optional, SourceRange at,
                                    Scope scope) const {
  GroupRows& rows = scope.rows;
  bool untested = rows.may_be_none && !rows.is_tested;
  for (size_t i = 0; i < args.size(); ++i) {
    Term*& value = args[i].value;
    if (optional[i] || value == nullptr || !Solver::is(value->type, TypeKind::Option) ||
        !differs_by_row(*value)) {
      continue;
    }
    Term* present = terms_.is_some(value);
    rows.counts = rows.counts == nullptr
                      ? present
                      : terms_.make(Builtin::And, present->type, at, {rows.counts, present});
    value = terms_.unwrap(value);
    untested = true;
  }
  rows.is_tested |= untested;
  Term* formula = inner_.call(path, args, at, scope);
  return untested ? or_none(formula, rows.counts) : formula;
}

Term* QueryAggregates::or_none(Term* formula, Term* counts) const {
  const SourceRange at = formula->range;
  return terms_.once_known({formula}, at, [=, *this] {
    std::set<const Routine*> seen;
    if (!needs_rows(*formula, seen)) return formula;
    Solver& solver = terms_.solver();
    Term* count = terms_.make(ExprKind::Call, solver.make(TypeKind::I64), at);
    count->aggregate = AggregateKind::Count;
    if (counts != nullptr) count->args = {only_if(counts, terms_.boolean(true, at))};
    Term* any = terms_.make(Builtin::Ne, solver.make(TypeKind::Bool), at,
                            {count, terms_.literal(TypeKind::I64, int64_t{0}, at)});
    return only_if(any, formula);
  });
}

Term* QueryAggregates::only_if(Term* condition, Term* value) const {
  Term* present = terms_.optional(value);
  return terms_.make(ExprKind::If, present->type, value->range,
                     {condition, present, terms_.variant(present->type, 0, nullptr, value->range)});
}

}  // namespace hfc::sema
