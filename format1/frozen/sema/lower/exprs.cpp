// From terms to the IR's expressions, refusing those whose changes or results would be lost.
#include <algorithm>

#include "format1/frozen/sema/lower/lowering.h"
#include "format1/frozen/sema/numbers.h"

namespace frozen::sema {
namespace {

// Whether it has the same value wherever it is read, and costs nothing.
bool is_fixed_value(const Term& term) {
  const bool wraps = term.kind == ExprKind::Block && term.args.size() == 1;
  if (wraps || term.kind == ExprKind::Field) return is_fixed_value(*term.args[0]);
  return term.kind == ExprKind::Literal || term.kind == ExprKind::Global ||
         (term.kind == ExprKind::Local && !term.variable->mutated);
}

Expr block_of(std::vector<Expr> steps, SourceRange at) {
  if (steps.size() == 1 && steps.front().kind != ExprKind::Let) return std::move(steps.front());
  const TypeId type = steps.back().type;
  return {ExprKind::Block, type, at, std::move(steps)};
}

}  // namespace

void Lowering::spend(SourceRange at) {
  if (++work_ > 2 * kMaxTerms || depth_ > kMaxExpansionDepth) expands_too_far(reporter_, at);
}

Expr Lowering::expr(const Term& term, Body& body) {
  const Override<size_t> deeper(depth_, depth_ + (term.prepares_place ? 0 : 1));
  spend(term.range);
  const size_t outer_locals = body.function.locals.size();
  Expr lowered = expr_by_kind(term, body);
  if (term.discarded) check_discarded(term, lowered, outer_locals);
  return lowered;
}

Expr Lowering::expr_by_kind(const Term& term, Body& body) {
  if (term.aggregate) return aggregate_call(term, body);
  if (term.kind == ExprKind::Block) return block(term, body);
  if (changes_first_argument(term.kind, term.builtin)) return change(term, body);
  if (term.kind == ExprKind::Local) {
    const auto bound = body.values.find(term.variable);
    if (bound == body.values.end()) return outer_variable(term, body);
    Expr value = bound->second;
    value.range = term.range;
    return value;
  }
  Expr lowered = plain(term, body);
  if (lowered.is(Builtin::Convert)) return convert(std::move(lowered));
  if ((lowered.is(Builtin::ToString) || lowered.is(Builtin::Cast)) &&
      lowered.type == lowered.args[0].type) {
    return std::move(lowered.args[0]);
  }
  return lowered;
}

// A term whose Expr has the same shape.
Expr Lowering::plain(const Term& term, Body& body) {
  Expr made{term.kind,   type(term.type, term.range), term.range, {}, term.index, term.builtin,
            term.literal};
  // What a Let or For takes apart is outside the scope of its pattern.
  const bool subject_first = term.kind == ExprKind::Let || term.kind == ExprKind::For;
  made.args.reserve(term.args.size());
  if (subject_first) made.args.push_back(expr(*term.args[0], body));
  for (const Pat* pat : term.patterns) {
    made.patterns.push_back(term.kind == ExprKind::Arm ? pattern(*pat, body) : pattern(*pat, body));
  }
  while (made.args.size() < term.args.size())
    made.args.push_back(expr(*term.args[made.args.size()], body));
  if (term.kind == ExprKind::Literal)
    check_literal(term.literal, term.negative, made.type, term.range);
  if (term.kind == ExprKind::Global) made.index = global(*term.global);
  if (term.kind == ExprKind::Call) {
    made.index = function(*term.callee).index;
    check_call(term, made);
  }
  return made;
}

void Lowering::statement(const Term& term, std::vector<Expr>& steps, Body& body) {
  if (term.kind == ExprKind::Let) {
    if (body.role == Body::Role::Formula && defines_row_value(term, *body.split)) return;
    const Pat& bound = *term.patterns[0];
    if (term.is_argument && bound.kind == PatternKind::Bind && bound.parts.empty() &&
        !bound.variable->mutated && is_fixed_value(*term.args[0])) {
      Expr value = expr(*term.args[0], body);
      // In an aggregate's argument, a variable may stand for any expression.
      const Expr* root = &value;
      while (root->kind == ExprKind::Field) root = root->args.data();
      if (!root->args.empty()) {
        Pattern named = new_local(bound.variable->name, value.type, body);
        steps.push_back({.kind = ExprKind::Let,
                         .type = program_.types.unit(),
                         .range = term.range,
                         .args = {std::move(value)},
                         .patterns = {named}});
        value = local_expr(named, term.range);
      }
      body.values[bound.variable] = std::move(value);
      return;
    }
  }
  steps.push_back(expr(term, body));
}

Expr Lowering::block(const Term& term, Body& body) {
  std::vector<Expr> steps;
  for (const Term* step : term.args) statement(*step, steps, body);
  return block_of(std::move(steps), term.range);
}

// Lowers a place. What has to happen before it can be reached is added to `steps`.
Expr Lowering::place(const Term& term, std::vector<Expr>& steps, Body& body) {
  if (term.kind == ExprKind::Block && term.prepares_place) {
    for (size_t i = 0; i + 1 < term.args.size(); ++i) statement(*term.args[i], steps, body);
    return place(*term.args.back(), steps, body);
  }
  const bool indexes = term.kind == ExprKind::Builtin && term.builtin == Builtin::Index;
  if (term.kind != ExprKind::Field && !indexes) {
    Expr value = expr(term, body);
    const bool looks_like_place = value.kind == ExprKind::Local || value.kind == ExprKind::Field ||
                                  value.kind == ExprKind::Global || value.is(Builtin::Index);
    if (term.kind == ExprKind::Local || !looks_like_place) return value;
    const TypeId copied = value.type;
    return {ExprKind::Block, copied, term.range, {std::move(value)}};
  }
  Expr made{term.kind, type(term.type, term.range), term.range, {}, term.index, term.builtin};
  made.args.push_back(place(*term.args[0], steps, body));
  if (indexes) made.args.push_back(expr(*term.args[1], body));
  return made;
}

Expr Lowering::change(const Term& term, Body& body) {
  Expr made{term.kind, type(term.type, term.range), term.range, {}, 0, term.builtin};
  std::vector<Expr> steps;
  made.args.push_back(place(*term.args[0], steps, body));
  for (size_t i = 1; i < term.args.size(); ++i) made.args.push_back(expr(*term.args[i], body));
  // An assignment's value comes before everything to do with its place.
  Expr& value = made.args.back();
  if (!steps.empty() && term.kind != ExprKind::Builtin && !value.args.empty()) {
    const Pattern named = new_local("value", value.type, body);
    steps.insert(steps.begin(), {.kind = ExprKind::Let,
                                 .type = made.type,
                                 .range = term.range,
                                 .args = {std::exchange(value, local_expr(named, term.range))},
                                 .patterns = {named}});
  }
  steps.push_back(std::move(made));
  return block_of(std::move(steps), term.range);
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
  reporter_.report(diag::kLiteralOutOfRange, at,
                   fmt::format("this number does not fit in {}", type_kind_name(kind)));
}

// In Rust, `bump(total)` could change its argument. Here it would silently not.
void Lowering::check_call(const Term& term, const Expr& call) {
  const FunctionId id(call.index);
  const bool gives_nothing = program_.types.is_unit(call.type) && !traits_[id].impure &&
                             !traits_[id].panics && !unfinished_.contains(id);
  for (size_t i = 0; i < term.args.size(); ++i) {
    const Variable* const parameter = term.callee->params[i]->variable;
    if (parameter == nullptr || !parameter->mutated || !(gives_nothing || term.args[i]->borrowed))
      continue;
    reporter_.report(
        diag::kLostChange, term.args[i]->range,
        fmt::format("`{}` changes only its own copy of this", term.callee->decl->name.text));
  }
}

// Likewise for `a.merge(x);`.
void Lowering::check_discarded(const Term& term, const Expr& lowered, size_t outer_locals) {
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
  reporter_.report(diag::kUnusedResult, term.range,
                   "this changes nothing, and its result is unused");
}

}  // namespace frozen::sema
