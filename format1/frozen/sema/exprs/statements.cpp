// Blocks, branches, loops and jumps.
#include <algorithm>

#include "format1/frozen/sema/exprs/checker.h"

namespace frozen::sema {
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

Term* Checker::check_block(std::span<const ast::Expr> statements, bool has_value, SourceRange at,
                           Scope scope) {
  std::vector<Term*> steps;
  for (const ast::Expr& statement : statements) {
    if (statement.kind == ast::Expr::Kind::Let) {
      steps.push_back(check_let(statement, scope));
    } else {
      steps.push_back(check(statement, scope));
      const bool is_value = has_value && &statement == &statements.back();
      steps.back()->discarded |= !is_value && computes_a_value(statement);
    }
    solver_.settle();
  }
  if (has_value) return sequence(std::move(steps), at);
  // A block that is left early has any type, and what follows the jump never runs.
  const auto jump = std::ranges::find_if(steps, [](const Term* step) { return step->diverges; });
  if (jump == steps.end()) {
    steps.push_back(unit(at));
  } else {
    steps.erase(jump + 1, steps.end());
    if (Solver::known(steps.back()->type)) steps.push_back(panic("unreachable", at));
  }
  return sequence(std::move(steps), at);
}

Term* Checker::check_let(const ast::Expr& expr, Scope& scope) {
  const ast::Parameter& declared = expr.params[0];
  if (is_callable(expr.args[0], scope) && declared.pattern.kind == ast::Pattern::Kind::Name) {
    scope.names = bind(declared.pattern.path.last(), unchecked(expr.args[0], scope), scope.names);
    return unit(expr.range);
  }
  Term* value = check(expr.args[0], scope, type(declared.type, scope));
  if (expr.args.size() == 1) {
    return let(check_pattern(declared.pattern, value->type, value, scope), value);
  }
  // let P = value else { jump }  is  let (a, b) = match value { P => (a, b), _ => jump }.
  Term* otherwise = check(expr.args[1], scope);
  if (!otherwise->diverges) {
    error(diag::kMisplacedJump, otherwise->range, "the `else` of a `let` must not fall through");
    otherwise = placeholder(otherwise->range);
  }
  Scope inner = scope;
  Pat* tested = check_pattern(declared.pattern, value->type, value, inner);
  std::vector<Term*> parts;
  std::vector<Pat*> binders;
  std::vector<Ty> types;
  const Binding* const outer = scope.names;
  for (const Binding* each = inner.names; each != outer; each = each->outer) {
    Variable* kept = &variables_.emplace_back(*each->variable);
    parts.push_back(local(each->variable, expr.range));
    binders.push_back(binder(kept));
    types.push_back(kept->type);
    scope.names = &bindings_.emplace_back(Binding{each->name, scope.names, kept});
  }
  Ty all = solver_.make(TypeKind::Tuple, std::move(types));
  Term* taken = match(value,
                      {arm(tested, make(ExprKind::Record, all, expr.range, std::move(parts))),
                       arm(make(PatternKind::Wildcard, value->type, expr.range), otherwise)},
                      expr.range);
  return let(make(PatternKind::Record, all, expr.range, std::move(binders)), taken);
}

Term* Checker::check_if(const ast::Expr& expr, const Scope& scope) {
  const bool matches = !expr.params.empty();
  Term* test =
      matches ? check(expr.args[0], scope) : check(expr.args[0], scope, simple(TypeKind::Bool));
  Scope inner = scope;
  Pat* tested = matches ? check_pattern(expr.params[0].pattern, test->type, test, inner) : nullptr;
  Term* then = check(expr.args[1], inner);
  Term* otherwise =
      expr.args.size() == 3 ? check(expr.args[2], scope, then->type) : unit(expr.range);
  if (expr.args.size() == 2 && !solver_.unify(otherwise->type, then->type, expr.range)) {
    return error(
        diag::kTypeMismatch, then->range,
        fmt::format("this gives `{}`, but its `if` has no `else`", Solver::spell(then->type)));
  }
  Term* term = make(ExprKind::If, then->type, expr.range, {test, then, otherwise});
  term->diverges = then->diverges && otherwise->diverges;
  if (matches) {
    term->kind = ExprKind::Match;
    term->args = {test, arm(tested, then),
                  arm(make(PatternKind::Wildcard, test->type, expr.range), otherwise)};
  }
  return term;
}

Term* Checker::check_match(const ast::Expr& expr, const Scope& scope) {
  Term* subject = check(expr.args[0], scope);
  std::vector<Term*> arms;
  for (const ast::Expr& written : std::span(expr.args).subspan(1)) {
    Scope inner = scope;
    Pat* tested = check_pattern(written.params[0].pattern, subject->type, subject, inner);
    Term* guard =
        written.args.size() == 2 ? check(written.args[1], inner, simple(TypeKind::Bool)) : nullptr;
    arms.push_back(arm(tested, check(written.args[0], inner), guard));
  }
  return match(subject, arms, expr.range);
}

Term* Checker::check_loop(const ast::Expr& expr, Scope scope) {
  const SourceRange at = expr.range;
  Term* term = make(ExprKind::While, solver_.unit(), at);
  Loop& loop = loops_.emplace_back();
  const bool endless = expr.kind == ast::Expr::Kind::Loop;
  if (endless) loop.value = variable("result", option(solver_.unknown()), at);
  // A jump in a loop's head would leave the wrong loop once `while let` is rewritten.
  scope.loop = nullptr;
  Term* head = endless ? literal(TypeKind::Bool, int64_t{1}, at) : check(expr.args[0], scope);
  scope.loop = &loop;
  Pat* bound = nullptr;
  if (expr.params.empty()) {
    solver_.expect(simple(TypeKind::Bool), head->type, head->range);
  } else {
    Ty item = expr.kind == ast::Expr::Kind::For ? element(head->type, head->range) : head->type;
    bound = check_pattern(expr.params[0].pattern, item, head, scope);
  }
  Term* body = check(expr.args.back(), scope, solver_.unit());
  term->args = {head, body};

  if (expr.kind == ast::Expr::Kind::For) {
    term->kind = ExprKind::For;
    term->patterns = {bound};
    if (bound->variable != nullptr) bound->variable->destructured = true;
  } else if (bound != nullptr) {
    Term* stop =
        arm(make(PatternKind::Wildcard, head->type, at), make(ExprKind::Break, solver_.unit(), at));
    term->args = {literal(TypeKind::Bool, int64_t{1}, at),
                  make(ExprKind::Match, solver_.unit(), at, {head, arm(bound, body), stop})};
  }
  if (!endless) return term;
  if (!loop.is_left) return sequence({term, panic("unreachable", at)}, at);
  if (!loop.gives_value) return term;
  Ty held = loop.value->type;
  loop.value->mutated = true;
  return sequence({let(binder(loop.value), variant(held, 0, nullptr, at)), term,
                   make(Builtin::Unwrap, Solver::arg(held, 0), at, {local(loop.value, at)})},
                  at);
}

Term* Checker::leave(Term* value, SourceRange at, const Scope& scope) {
  if (scope.returns_from == nullptr) {
    return error(diag::kMisplacedJump, at, "there is no function here to return from");
  }
  scope.returns_from->returns = true;
  solver_.expect(scope.returns_from->result, value->type, value->range);
  Term* term = make(ExprKind::Return, solver_.unknown(), at, {value});
  term->diverges = true;
  return term;
}

Term* Checker::check_jump(const ast::Expr& expr, const Scope& scope) {
  const SourceRange at = expr.range;
  Term* value = expr.args.empty() ? unit(at) : check(expr.args[0], scope);
  if (expr.kind == ast::Expr::Kind::Return) return leave(value, at, scope);
  const bool breaks = expr.kind == ast::Expr::Kind::Break;
  Loop* loop = scope.loop;
  if (loop == nullptr) {
    error(diag::kMisplacedJump, at,
          fmt::format("`{}` is not inside a loop's body", breaks ? "break" : "continue"));
    return panic("", at);
  }
  Term* term = make(breaks ? ExprKind::Break : ExprKind::Continue, solver_.unknown(), at);
  term->diverges = true;
  if (!breaks) return term;
  loop->is_left = true;
  if (loop->value != nullptr) solver_.expect(Solver::arg(loop->value->type, 0), value->type, at);
  if (expr.args.empty()) return term;
  if (loop->value == nullptr) {
    return error(diag::kMisplacedJump, at, "only `loop` can be left with a value");
  }
  if (Solver::is_unit(value->type)) return sequence({value, term}, at);
  loop->gives_value = true;
  Term* keep = make(ExprKind::Assign, solver_.unit(), at,
                    {local(loop->value, at), variant(loop->value->type, 1, value, at)});
  return sequence({keep, term}, at);
}

Term* Checker::check_try(Term* subject, SourceRange at, const Scope& scope) {
  Variable* inner = variable("value", solver_.unknown(), at);
  solver_.expect(option(inner->type), subject->type, subject->range);
  Pat* some = make(PatternKind::Variant, subject->type, at, {binder(inner)});
  some->index = 1;
  Term* none = leave(variant(option(solver_.unknown()), 0, nullptr, at), at, scope);
  return match(
      subject,
      {arm(some, local(inner, at)), arm(make(PatternKind::Wildcard, subject->type, at), none)}, at);
}

}  // namespace frozen::sema
