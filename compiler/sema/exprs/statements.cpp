#include "compiler/sema/exprs/statements.h"

#include <algorithm>
#include <array>

#include "compiler/sema/exprs/changes.h"
#include "compiler/sema/exprs/decimals.h"
#include "compiler/sema/exprs/iterators.h"

namespace hfc::sema {
namespace {

// Whether its value is the only reason to write it, unless it turns out to have an effect.
bool computes_a_value(const ast::Expr& expr) {
  using enum ast::Expr::Kind;
  if (expr.kind == Method) {
    return expr.path.last().text != "unwrap" && expr.path.last().text != "expect";
  }
  return expr.kind == Call || expr.kind == Binary || expr.kind == Macro;
}

}  // namespace

TypedExpr* Statements::check_block(std::span<const ast::Expr> statements, bool has_value,
                                   SourceRange at, Scope scope) {
  std::vector<TypedExpr*> steps;
  for (const ast::Expr& statement : statements) {
    if (statement.kind == ast::Expr::Kind::Let) {
      const auto following = statements.subspan(steps.size() + 1);
      steps.push_back(check_let(statement, how_advanced(statement, following), scope));
    } else {
      steps.push_back(inner_.check(statement, scope));
      const bool is_value = has_value && &statement == &statements.back();
      steps.back()->discarded |= !is_value && computes_a_value(statement);
    }
    solver_.settle();
  }
  if (has_value) return exprs_.sequence(std::move(steps), at);
  // A block that is left early has any type, and what follows the jump never runs.
  const auto jump =
      std::ranges::find_if(steps, [](const TypedExpr* step) { return step->diverges; });
  if (jump == steps.end()) {
    steps.push_back(exprs_.unit(at));
  } else {
    steps.erase(jump + 1, steps.end());
    if (Solver::known(steps.back()->type)) steps.push_back(exprs_.panic("unreachable", at));
  }
  return exprs_.sequence(std::move(steps), at);
}

TypedExpr* Statements::check_let(const ast::Expr& expr, Advanced advanced, Scope& scope) {
  const ast::Parameter& declared = expr.params[0];
  if (names_.is_callable(expr.args[0], scope) &&
      declared.pattern.kind == ast::Pattern::Kind::Name) {
    scope.names = names_.bind(declared.pattern.path.last(), names_.unchecked(expr.args[0], scope),
                              scope.names);
    return exprs_.unit(expr.range);
  }
  TypedExpr* value = inner_.check(expr.args[0], scope, names_.type(declared.type, scope));
  if (expr.args.size() == 1) {
    if (advanced == Advanced::AsInRust) {
      Ty item = exprs_.element(value->type, value->range);
      value = exprs_.convert(value, solver_.make(TypeKind::Vec, {item}));
    }
    Pat* bound = patterns_.check_pattern(declared.pattern, value->type, value, scope);
    if (bound->variable != nullptr) bound->variable->advanced = advanced;
    return exprs_.let(bound, value);
  }
  // let P = value else { jump }  is  let (a, b) = match value { P => (a, b), _ => jump }.
  TypedExpr* otherwise = inner_.check(expr.args[1], scope);
  if (!otherwise->diverges) {
    exprs_.error(diag::kMisplacedJump, otherwise->range,
                 "the `else` of a `let` must not fall through",
                 "end it with `return`, `break`, `continue` or `panic!()`");
    otherwise = exprs_.placeholder(otherwise->range);
  }
  Scope inner = scope;
  Pat* tested = patterns_.check_pattern(declared.pattern, value->type, value, inner);
  std::vector<TypedExpr*> parts;
  std::vector<Pat*> binders;
  std::vector<Ty> types;
  const Binding* const outer = scope.names;
  for (const Binding* each = inner.names; each != outer; each = each->outer) {
    Variable* kept = exprs_.variable("", nullptr, expr.range);
    *kept = *each->variable;
    parts.push_back(exprs_.local(each->variable, expr.range));
    binders.push_back(exprs_.binder(kept));
    types.push_back(kept->type);
    scope.names = names_.bind(each->name, kept, scope.names);
  }
  Ty all = solver_.make(TypeKind::Tuple, std::move(types));
  TypedExpr* taken = exprs_.match(
      value,
      {exprs_.arm(tested, exprs_.make(ExprKind::Record, all, expr.range, std::move(parts))),
       exprs_.arm(exprs_.make(PatternKind::Wildcard, value->type, expr.range), otherwise)},
      expr.range);
  return exprs_.let(exprs_.make(PatternKind::Record, all, expr.range, std::move(binders)), taken);
}

TypedExpr* Statements::check_condition(const ast::Expr& expr, const Scope& scope) {
  if (scope.dialect == Dialect::Plain)
    return inner_.check(expr, scope, solver_.make(TypeKind::Bool));
  return Conversions(exprs_).truth(inner_.check(expr, scope), scope.dialect);
}

TypedExpr* Statements::check_if(const ast::Expr& expr, const Scope& scope) {
  const bool matches = !expr.params.empty();
  TypedExpr* test =
      matches ? inner_.check(expr.args[0], scope) : check_condition(expr.args[0], scope);
  Scope inner = scope;
  Pat* tested =
      matches ? patterns_.check_pattern(expr.params[0].pattern, test->type, test, inner) : nullptr;
  TypedExpr* then = inner_.check(expr.args[1], inner);
  TypedExpr* otherwise = exprs_.unit(expr.range);
  if (expr.args.size() == 3 && scope.dialect == Dialect::Plain && !Decimals::is(then->type) &&
      !Decimals::is_spelled_out(*then)) {
    otherwise = inner_.check(expr.args[2], scope, then->type);
  } else if (expr.args.size() == 3) {
    std::array both = {then, inner_.check(expr.args[2], scope)};
    Conversions(exprs_).fit_branches(both, scope.dialect);
    then = both[0];
    otherwise = both[1];
  }
  if (expr.args.size() == 2 && !solver_.unify(otherwise->type, then->type, expr.range)) {
    return exprs_.error(
        diag::kTypeMismatch, then->range,
        fmt::format("this gives `{}`, but its `if` has no `else`", Solver::spell(then->type)),
        "add an `else`, or end the branch with `;`");
  }
  TypedExpr* typed = exprs_.make(ExprKind::If, then->type, expr.range, {test, then, otherwise});
  typed->diverges = then->diverges && otherwise->diverges;
  if (matches) {
    typed->kind = ExprKind::Match;
    typed->args = {
        test, exprs_.arm(tested, then),
        exprs_.arm(exprs_.make(PatternKind::Wildcard, test->type, expr.range), otherwise)};
  }
  return typed;
}

TypedExpr* Statements::check_match(const ast::Expr& expr, const Scope& scope) {
  TypedExpr* subject = inner_.check(expr.args[0], scope);
  std::vector<TypedExpr*> arms;
  for (const ast::Expr& written : std::span(expr.args).subspan(1)) {
    Scope inner = scope;
    Pat* tested = patterns_.check_pattern(written.params[0].pattern, subject->type, subject, inner);
    TypedExpr* guard = written.args.size() == 2 ? check_condition(written.args[1], inner) : nullptr;
    arms.push_back(exprs_.arm(tested, inner_.check(written.args[0], inner), guard));
  }
  std::vector<TypedExpr*> bodies;
  for (const TypedExpr* arm : arms) bodies.push_back(arm->args[1]);
  if (scope.dialect != Dialect::Plain ||
      std::ranges::any_of(bodies, Decimals::is, &TypedExpr::type)) {
    Conversions(exprs_).fit_branches(bodies, scope.dialect);
    for (size_t i = 0; i < arms.size(); ++i)
      arms[i] = exprs_.arm(arms[i]->patterns[0], bodies[i], arms[i]->args[0]);
  }
  return exprs_.match(subject, arms, expr.range);
}

TypedExpr* Statements::check_loop(const ast::Expr& expr, Scope scope) {
  const SourceRange at = expr.range;
  TypedExpr* typed = exprs_.make(ExprKind::While, solver_.unit(), at);
  Loop& loop = loops_.emplace_back();
  const bool endless = expr.kind == ast::Expr::Kind::Loop;
  if (endless) loop.value = exprs_.variable("result", solver_.option(solver_.unknown()), at);
  // A jump in a loop's head would leave the wrong loop once `while let` is rewritten.
  scope.loop = nullptr;
  TypedExpr* head =
      endless ? exprs_.literal(TypeKind::Bool, int64_t{1}, at) : inner_.check(expr.args[0], scope);
  scope.loop = &loop;
  Pat* bound = nullptr;
  if (expr.params.empty()) {
    solver_.expect(solver_.make(TypeKind::Bool), head->type, head->range);
  } else {
    Ty item =
        expr.kind == ast::Expr::Kind::For ? exprs_.element(head->type, head->range) : head->type;
    bound = patterns_.check_pattern(expr.params[0].pattern, item, head, scope);
  }
  TypedExpr* body = inner_.check(expr.args.back(), scope, solver_.unit());
  typed->args = {head, body};

  if (expr.kind == ast::Expr::Kind::For) {
    typed->kind = ExprKind::For;
    typed->patterns = {bound};
    if (bound->variable != nullptr) bound->variable->destructured = true;
  } else if (bound != nullptr) {
    TypedExpr* stop = exprs_.arm(exprs_.make(PatternKind::Wildcard, head->type, at),
                                 exprs_.make(ExprKind::Break, solver_.unit(), at));
    typed->args = {
        exprs_.literal(TypeKind::Bool, int64_t{1}, at),
        exprs_.make(ExprKind::Match, solver_.unit(), at, {head, exprs_.arm(bound, body), stop})};
  }
  if (!endless) return typed;
  if (!loop.is_left) return exprs_.sequence({typed, exprs_.panic("unreachable", at)}, at);
  if (!loop.gives_value) return typed;
  Ty held = loop.value->type;
  loop.value->mutated = true;
  return exprs_.sequence(
      {exprs_.let(exprs_.binder(loop.value), exprs_.variant(held, 0, nullptr, at)), typed,
       exprs_.make(Builtin::Unwrap, Solver::arg(held, 0), at, {exprs_.local(loop.value, at)})},
      at);
}

TypedExpr* Statements::leave(TypedExpr* value, SourceRange at, const Scope& scope) {
  if (scope.returns_from == nullptr) {
    return exprs_.error(diag::kMisplacedJump, at, "there is no function here to return from");
  }
  scope.returns_from->returns = true;
  solver_.expect(scope.returns_from->result, value->type, value->range);
  TypedExpr* typed = exprs_.make(ExprKind::Return, solver_.unknown(), at, {value});
  typed->diverges = true;
  return typed;
}

TypedExpr* Statements::check_jump(const ast::Expr& expr, const Scope& scope) {
  const SourceRange at = expr.range;
  TypedExpr* value = expr.args.empty() ? exprs_.unit(at) : inner_.check(expr.args[0], scope);
  if (expr.kind == ast::Expr::Kind::Return) return leave(value, at, scope);
  const bool breaks = expr.kind == ast::Expr::Kind::Break;
  Loop* loop = scope.loop;
  if (loop == nullptr) {
    exprs_.error(diag::kMisplacedJump, at,
                 fmt::format("`{}` is not inside a loop's body", breaks ? "break" : "continue"),
                 "a closure or function is left with `return`");
    return exprs_.panic("", at);
  }
  TypedExpr* typed =
      exprs_.make(breaks ? ExprKind::Break : ExprKind::Continue, solver_.unknown(), at);
  typed->diverges = true;
  if (!breaks) return typed;
  loop->is_left = true;
  if (loop->value != nullptr) solver_.expect(Solver::arg(loop->value->type, 0), value->type, at);
  if (expr.args.empty()) return typed;
  if (loop->value == nullptr) {
    return exprs_.error(diag::kMisplacedJump, at, "only `loop` can be left with a value");
  }
  if (Solver::is_unit(value->type)) return exprs_.sequence({value, typed}, at);
  loop->gives_value = true;
  TypedExpr* keep =
      exprs_.make(ExprKind::Assign, solver_.unit(), at,
                  {exprs_.local(loop->value, at), exprs_.variant(loop->value->type, 1, value, at)});
  return exprs_.sequence({keep, typed}, at);
}

TypedExpr* Statements::check_try(TypedExpr* subject, SourceRange at, const Scope& scope) {
  Variable* inner = exprs_.variable("value", solver_.unknown(), at);
  solver_.expect(solver_.option(inner->type), subject->type, subject->range);
  Pat* some = exprs_.make(PatternKind::Variant, subject->type, at, {exprs_.binder(inner)});
  some->index = 1;
  TypedExpr* none =
      leave(exprs_.variant(solver_.option(solver_.unknown()), 0, nullptr, at), at, scope);
  return exprs_.match(subject,
                      {exprs_.arm(some, exprs_.local(inner, at)),
                       exprs_.arm(exprs_.make(PatternKind::Wildcard, subject->type, at), none)},
                      at);
}

TypedExpr* Statements::check_tuple_assignment(const ast::Expr& expr, const Scope& scope) {
  const SourceRange at = expr.range;
  const TypedExpr* const places = inner_.check(expr.args[0], scope);
  std::vector<TypedExpr*> steps;
  Variable* values =
      exprs_.name_value("values", inner_.check(expr.args[1], scope, places->type), steps);
  values->type = places->type;
  for (size_t i = 0; i < places->args.size(); ++i) {
    note_change(solver_, reporter_, places->args[i]);
    steps.push_back(exprs_.make(ExprKind::Assign, solver_.unit(), at,
                                {places->args[i], exprs_.field(exprs_.local(values, at), i, at)}));
  }
  steps.push_back(exprs_.unit(at));
  return exprs_.sequence(std::move(steps), at);
}

}  // namespace hfc::sema
