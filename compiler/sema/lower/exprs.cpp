// From typed expressions to the IR's, refusing those whose changes or results would be lost.
#include <algorithm>

#include "compiler/sema/lower/lowering.h"
#include "compiler/sema/numbers.h"

namespace hfc::sema {
namespace {

// Whether it has the same value wherever it is read, and costs nothing.
bool is_fixed_value(const TypedExpr& typed) {
  const bool wraps = typed.kind == ExprKind::Block && typed.args.size() == 1;
  if (wraps || typed.kind == ExprKind::Field) return is_fixed_value(*typed.args[0]);
  return typed.kind == ExprKind::Literal || typed.kind == ExprKind::Global ||
         (typed.kind == ExprKind::Local && !typed.variable->mutated);
}

Expr block_of(std::vector<Expr> steps, SourceRange at) {
  if (steps.size() == 1 && steps.front().kind != ExprKind::Let) return std::move(steps.front());
  const TypeId type = steps.back().type;
  return {ExprKind::Block, type, at, std::move(steps)};
}

}  // namespace

Expr Lowering::call_of(Builtin builtin, TypeId result, Expr argument) {
  Expr call{.kind = ExprKind::Builtin, .type = result, .range = argument.range, .builtin = builtin};
  call.args.push_back(std::move(argument));
  return call;
}

void Lowering::refuse_change_in_reverse(SourceRange at) {
  reporter_.report(diag::kNotAssignable, at, "the value inside a `Reverse` cannot be changed")
      .help("copy it with `let mut`, and make a new `Reverse(...)`");
}

void Lowering::spend(SourceRange at) {
  if (++work_ > 2 * kMaxExprs || depth_ > kMaxExpansionDepth) expands_too_far(reporter_, at);
}

Expr Lowering::expr(const TypedExpr& typed, Body& body) {
  const Override<size_t> deeper(depth_, depth_ + (typed.prepares_place ? 0 : 1));
  spend(typed.range);
  const size_t outer_locals = body.function.locals.size();
  Expr lowered = expr_by_kind(typed, body);
  if (typed.discarded) check_discarded(typed, lowered, outer_locals);
  return lowered;
}

Expr Lowering::expr_by_kind(const TypedExpr& typed, Body& body) {
  if (typed.aggregate) return aggregate_call(typed, body);
  if (typed.kind == ExprKind::Block) return block(typed, body);
  if (changes_first_argument(typed.kind, typed.builtin)) return change(typed, body);
  if (typed.kind == ExprKind::Local) {
    const auto bound = body.values.find(typed.variable);
    if (bound == body.values.end()) return outer_variable(typed, body);
    Expr value = bound->second;
    value.range = typed.range;
    return value;
  }
  Expr lowered = plain(typed, body);
  if (typed.kind == ExprKind::Record && Solver::is_reverse(typed.type))
    return call_of(Builtin::Reversed, lowered.type, std::move(lowered.args[0]));
  if (typed.kind == ExprKind::Field && Solver::is_reverse(typed.args[0]->type))
    return call_of(Builtin::Unreversed, lowered.type, std::move(lowered.args[0]));
  if (lowered.is(Builtin::Convert)) return convert(std::move(lowered));
  if ((lowered.is(Builtin::ToString) || lowered.is(Builtin::Cast)) &&
      lowered.type == lowered.args[0].type) {
    return std::move(lowered.args[0]);
  }
  return lowered;
}

// An expression whose Expr has the same shape.
Expr Lowering::plain(const TypedExpr& typed, Body& body) {
  Expr made{
      typed.kind,   type(typed.type, typed.range), typed.range, {}, typed.index, typed.builtin,
      typed.literal};
  // What a Let or For takes apart is outside the scope of its pattern.
  const bool subject_first = typed.kind == ExprKind::Let || typed.kind == ExprKind::For;
  made.args.reserve(typed.args.size());
  if (subject_first) made.args.push_back(expr(*typed.args[0], body));
  for (const Pat* pat : typed.patterns) {
    made.patterns.push_back(typed.kind == ExprKind::Arm ? pattern(*pat, body)
                                                        : certain_pattern(*pat, body));
  }
  while (made.args.size() < typed.args.size())
    made.args.push_back(expr(*typed.args[made.args.size()], body));
  if (typed.kind == ExprKind::Literal)
    check_literal(typed.literal, typed.negative, made.type, typed.range);
  if (typed.kind == ExprKind::Global) made.index = global(*typed.global);
  if (typed.kind == ExprKind::Call) {
    made.index = function(*typed.callee).index;
    check_call(typed, made);
  }
  if (typed.kind == ExprKind::Match) check_match(made);
  return made;
}

void Lowering::statement(const TypedExpr& typed, std::vector<Expr>& steps, Body& body) {
  if (typed.kind == ExprKind::Let) {
    if (body.role == Body::Role::Formula && defines_row_value(typed, *body.split)) return;
    const Pat& bound = *typed.patterns[0];
    if (typed.is_argument && bound.kind == PatternKind::Bind && bound.parts.empty() &&
        !bound.variable->mutated && is_fixed_value(*typed.args[0])) {
      Expr value = expr(*typed.args[0], body);
      // In an aggregate's argument, a variable may stand for any expression.
      const Expr* root = &value;
      while (root->kind == ExprKind::Field) root = root->args.data();
      if (!root->args.empty()) {
        Pattern named = new_local(bound.variable->name, value.type, body);
        steps.push_back({.kind = ExprKind::Let,
                         .type = program_.types.unit(),
                         .range = typed.range,
                         .args = {std::move(value)},
                         .patterns = {named}});
        value = local_expr(named, typed.range);
      }
      body.values[bound.variable] = std::move(value);
      return;
    }
  }
  steps.push_back(expr(typed, body));
}

Expr Lowering::block(const TypedExpr& typed, Body& body) {
  std::vector<Expr> steps;
  for (const TypedExpr* step : typed.args) statement(*step, steps, body);
  return block_of(std::move(steps), typed.range);
}

// Lowers a place. What has to happen before it can be reached is added to `steps`.
Expr Lowering::place(const TypedExpr& typed, std::vector<Expr>& steps, Body& body) {
  if (typed.kind == ExprKind::Block && typed.prepares_place) {
    for (size_t i = 0; i + 1 < typed.args.size(); ++i) statement(*typed.args[i], steps, body);
    return place(*typed.args.back(), steps, body);
  }
  const bool indexes = typed.kind == ExprKind::Builtin && typed.builtin == Builtin::Index;
  if (typed.kind != ExprKind::Field && !indexes) {
    Expr value = expr(typed, body);
    const bool looks_like_place = value.kind == ExprKind::Local || value.kind == ExprKind::Field ||
                                  value.kind == ExprKind::Global || value.is(Builtin::Index);
    if (typed.kind == ExprKind::Local || !looks_like_place) return value;
    const TypeId copied = value.type;
    return {ExprKind::Block, copied, typed.range, {std::move(value)}};
  }
  if (Solver::is_reverse(typed.args[0]->type)) refuse_change_in_reverse(typed.range);
  Expr made{typed.kind, type(typed.type, typed.range), typed.range, {}, typed.index, typed.builtin};
  made.args.push_back(place(*typed.args[0], steps, body));
  if (indexes) made.args.push_back(expr(*typed.args[1], body));
  return made;
}

Expr Lowering::change(const TypedExpr& typed, Body& body) {
  Expr made{typed.kind, type(typed.type, typed.range), typed.range, {}, 0, typed.builtin};
  std::vector<Expr> steps;
  made.args.push_back(place(*typed.args[0], steps, body));
  for (size_t i = 1; i < typed.args.size(); ++i) made.args.push_back(expr(*typed.args[i], body));
  // An assignment's value comes before everything to do with its place.
  Expr& value = made.args.back();
  if (!steps.empty() && typed.kind != ExprKind::Builtin && !value.args.empty()) {
    const Pattern named = new_local("value", value.type, body);
    steps.insert(steps.begin(), {.kind = ExprKind::Let,
                                 .type = made.type,
                                 .range = typed.range,
                                 .args = {std::exchange(value, local_expr(named, typed.range))},
                                 .patterns = {named}});
  }
  steps.push_back(std::move(made));
  return block_of(std::move(steps), typed.range);
}

// The IR converts from a Vec and to one; anything else goes by way of a Vec.
Expr Lowering::convert(Expr converted) {
  Types& types = program_.types;
  Expr& items = converted.args[0];
  if (items.type == converted.type) return std::move(items);
  const Type from = types[items.type];
  if (from.kind == TypeKind::Vec || types.kind(converted.type) == TypeKind::Vec) return converted;
  const TypeId item = from.kind == TypeKind::Map ? types.tuple(from.parts) : from.parts[0];
  Expr listed{ExprKind::Builtin, types.get(TypeKind::Vec, {item}), converted.range};
  listed.builtin = Builtin::Convert;
  listed.args.push_back(std::move(items));
  converted.args[0] = std::move(listed);
  return converted;
}

void Lowering::check_literal(const Literal& value, bool negative, TypeId type, SourceRange at) {
  const TypeKind kind = program_.types.kind(type);
  if (!is_integer(kind)) return;
  const int64_t bits = std::get<int64_t>(value);
  if (negative ? bits < 0 && bits >= least_value(kind)
               : static_cast<uint64_t>(bits) <= static_cast<uint64_t>(greatest_value(kind))) {
    return;
  }
  reporter_
      .report(diag::kLiteralOutOfRange, at,
              fmt::format("this number does not fit in {}", type_kind_name(kind)))
      .help(fmt::format("{} runs from {} to {}", type_kind_name(kind), least_value(kind),
                        static_cast<uint64_t>(greatest_value(kind))));
}

// In Rust, `bump(total)` could change its argument. Here it would silently not.
void Lowering::check_call(const TypedExpr& typed, const Expr& call) {
  const FunctionId id(call.index);
  const bool gives_nothing = program_.types.is_unit(call.type) && !traits_[id].impure &&
                             !traits_[id].panics && !unfinished_.contains(id);
  for (size_t i = 0; i < typed.args.size(); ++i) {
    const Variable* const parameter = typed.callee->params[i]->variable;
    if (parameter == nullptr || !parameter->mutated || !(gives_nothing || typed.args[i]->borrowed))
      continue;
    reporter_
        .report(
            diag::kLostChange, typed.args[i]->range,
            fmt::format("`{}` changes only its own copy of this", typed.callee->decl->name.text))
        .help("have it return the new value");
  }
}

// Likewise for `a.merge(x);`.
void Lowering::check_discarded(const TypedExpr& typed, const Expr& lowered, size_t outer_locals) {
  const Traits does = traits(lowered);
  bool acts = does.impure || does.panics;
  walk(lowered, [&](const Expr& part) {
    acts |= part.kind == ExprKind::Return || part.kind == ExprKind::Break ||
            part.kind == ExprKind::Continue;
    acts |= part.kind == ExprKind::Call && unfinished_.contains(FunctionId(part.index));
    const Expr* const changed = assigned_local(part);
    acts |= changed != nullptr && changed->index < outer_locals;
  });
  if (acts || program_.types.is_unit(lowered.type)) return;
  reporter_
      .report(diag::kUnusedResult, typed.range, "this changes nothing, and its result is unused")
      .help("everything is a value: assign the result, as in `a = a.merge(x);`, or drop the `;`");
}

}  // namespace hfc::sema
