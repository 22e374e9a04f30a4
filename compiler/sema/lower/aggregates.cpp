// Splits an aggregate expression into accumulators and a formula over their results.
//
// `wavg(t.price, t.size)` arrives inlined: { let xs = t.price; let ws = t.size; sum(xs * ws) /
// sum(ws) }. The formula drops each `let` that reads the row. An aggregate's argument has every
// outer variable replaced by its definition, which also gives equal arguments one form, so that
// they are shared.
#include <fmt/core.h>

#include <algorithm>

#include "compiler/sema/exprs/library.h"
#include "compiler/sema/lower/lowering.h"

namespace hfc::sema {
namespace {

constexpr size_t kMaxAccumulators = 2'000;

bool same_expr(const Expr& a, const Expr& b) {
  return a.kind == b.kind && a.type == b.type && a.index == b.index && a.builtin == b.builtin &&
         a.literal == b.literal && a.patterns == b.patterns &&
         std::ranges::equal(a.args, b.args, same_expr);
}

bool measures_spread(AggregateKind kind) {
  using enum AggregateKind;
  return kind == Variance || kind == Stddev || kind == Covariance || kind == Correlation;
}

}  // namespace

Aggregation Lowering::aggregation(const Routine& routine) {
  Split split{&routine};
  each_variable(*routine.params[0], [&](const Variable* each) { split.row.insert(each); });
  for (const Variable* key : routine.group_keys) split.row.erase(key);
  Body formula{{.range = routine.range, .result = type(routine.result, routine.range)},
               Body::Role::Formula,
               &split};
  formula.function.body = expr(*routine.body, formula);
  formula.function.params = std::move(split.results);
  split.result.finish = add(std::move(formula.function));
  split.result.emits_on_empty = routine.always_has_value || emits_on_empty(split.result);
  return std::move(split.result);
}

bool Lowering::uses_row(const TypedExpr& typed, Split& split) {
  const Override<size_t> deeper(depth_, depth_ + (typed.prepares_place ? 0 : 1));
  spend(typed.range);
  if (typed.aggregate) return false;
  if (typed.kind == ExprKind::Local) return split.row.contains(typed.variable);
  if (typed.kind == ExprKind::Let) {
    // To name a part of the row is not yet to use it: an inlined aggregate fn starts that way.
    defines_row_value(typed, split);
    return false;
  }
  return std::ranges::any_of(typed.args,
                             [&](const TypedExpr* arg) { return uses_row(*arg, split); });
}

bool Lowering::defines_row_value(const TypedExpr& let, Split& split) {
  if (!uses_row(*let.args[0], split)) return false;
  each_variable(*let.patterns[0], [&](const Variable* each) { split.row.insert(each); });
  return true;
}

Expr Lowering::aggregate_call(const TypedExpr& typed, Body& body) {
  const TypeId result = type(typed.type, typed.range);
  if (body.role != Body::Role::Formula) {
    reporter_
        .report(diag::kSecondPass,
                typed.range.file == kMainFile ? typed.range : body.split->routine->range,
                "an aggregate inside another's argument would need a second pass over the rows")
        .note(body.call, "its value is needed for each row of this one")
        .help("rearrange the formula, or aggregate once and join the result back to the rows");
    return {ExprKind::Record, result, typed.range};
  }
  Split& split = *body.split;
  const Store<Function>& functions = program_.functions;
  std::optional<Function> argument;
  std::optional<Function> limit;
  if (!typed.args.empty()) argument = aggregate_argument(*typed.args.back(), true, typed, split);
  if (typed.args.size() == 2) limit = aggregate_argument(*typed.args.front(), false, typed, split);
  const auto same = [&](FunctionId known, const std::optional<Function>& made) {
    if (!known || !made) return !known && !made;
    return !is_impure(known) && same_expr(functions[known].body, made->body);
  };
  std::vector<AggregateCall>& calls = split.result.calls;
  for (size_t i = 0; i < calls.size(); ++i) {
    if (calls[i].kind == typed.aggregate && same(calls[i].argument, argument) &&
        same(calls[i].limit, limit)) {
      return local_expr(split.results[i], typed.range);
    }
  }
  if (calls.size() == kMaxAccumulators) {
    reporter_.too_large(typed.range, fmt::format("an operator has at most {} different aggregates",
                                                 kMaxAccumulators));
  }
  const AggregateKind kind = typed.aggregate.value_or(AggregateKind::Count);
  calls.push_back({kind, argument ? add(std::move(*argument)) : FunctionId(),
                   limit ? add(std::move(*limit)) : FunctionId(), result, typed.range,
                   measures_spread(kind) ? Precision::Shifted : Precision::Plain});
  split.results.push_back(new_local(fmt::format("a{}", calls.size() - 1), result, body));
  return local_expr(split.results.back(), typed.range);
}

Function Lowering::aggregate_argument(const TypedExpr& argument, bool takes_row,
                                      const TypedExpr& call, Split& split) {
  Body body{{.range = argument.range, .result = type(argument.type, argument.range)},
            Body::Role::AggregateArgument,
            &split,
            call.range};
  if (takes_row) body.function.params.push_back(certain_pattern(*split.routine->params[0], body));
  body.function.body = expr(argument, body);
  check_jumps(body.function.body, false, false);
  return std::move(body.function);
}

// An argument is cut out of its surroundings, so nothing in it may jump to them.
void Lowering::check_jumps(const Expr& expr, bool in_loop, bool in_lambda) {
  const bool leaves_loop = expr.kind == ExprKind::Break || expr.kind == ExprKind::Continue;
  if ((leaves_loop && !in_loop) || (expr.kind == ExprKind::Return && !in_lambda)) {
    reporter_.report(diag::kMisplacedJump, expr.range, "this would leave an aggregate's argument");
  }
  for (const Expr& arg : expr.args) {
    check_jumps(arg, in_loop || expr.kind == ExprKind::For || expr.kind == ExprKind::While,
                in_lambda || expr.kind == ExprKind::Lambda);
  }
}

// A variable that is not bound in the function being made.
Expr Lowering::outer_variable(const TypedExpr& typed, Body& body) {
  const Variable& variable = *typed.variable;
  Expr invalid{ExprKind::Record, type(typed.type, typed.range), typed.range};
  if (body.role == Body::Role::Formula &&
      std::ranges::count(body.split->routine->group_keys, &variable) != 0) {
    TypedExpr key = typed;
    return aggregate_call({.kind = ExprKind::Call,
                           .type = typed.type,
                           .range = typed.range,
                           .args = {&key},
                           .aggregate = AggregateKind::Min},
                          body);
  }
  const bool of_row = body.split != nullptr && body.split->row.contains(&variable);
  if (of_row && (body.role == Body::Role::Formula || body.function.params.empty())) {
    const bool here = typed.range.file == kMainFile;
    reporter_
        .report(
            diag::kRowOutsideAggregate, here ? typed.range : body.split->routine->range,
            fmt::format("`{}` differs from row to row, so it can be used only inside an aggregate",
                        variable.name))
        .help(body.role != Body::Role::Formula ? "the n of top and bottom is a constant"
              : variable.is_column
                  ? "put it under sum, min, first or the like, or move it after `by`"
                  : "put it under sum, min, first or the like, or make it part of the key");
    return invalid;
  }
  if (variable.let == nullptr || variable.mutated) {
    reporter_
        .report(
            diag::kSecondPass, typed.range,
            fmt::format("`{}` is known only after the pass over the rows, but each row needs it",
                        variable.name))
        .help("an aggregate's argument may use the row, constants, and plain `let`s of those");
    return invalid;
  }
  const Pat& bound = *variable.let->patterns[0];
  if (bound.variable == &variable) return expr(*variable.let->args[0], body);
  Expr block{ExprKind::Block, invalid.type, typed.range};
  block.args.push_back(plain(*variable.let, body));
  block.args.push_back(body.values.at(&variable));
  each_variable(bound, [&](const Variable* each) { body.values.erase(each); });
  return block;
}

bool Lowering::emits_on_empty(const Aggregation& aggregation) const {
  if (!std::ranges::all_of(aggregation.calls, has_value_on_nothing, &AggregateCall::kind))
    return false;
  bool divides = false;
  walk(program_.functions[aggregation.finish].body, [&](const Expr& part) {
    const bool operates = part.kind == ExprKind::Builtin || part.kind == ExprKind::Update;
    if (part.kind == ExprKind::Call
            ? traits_[FunctionId(part.index)].divides
            : operates && (part.builtin == Builtin::Div || part.builtin == Builtin::Rem)) {
      // Any local may hold an aggregate's result.
      walk(part, [&](const Expr& operand) { divides |= operand.kind == ExprKind::Local; });
    }
  });
  return !divides;
}

}  // namespace hfc::sema
