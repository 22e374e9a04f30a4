#include "compiler/sema/exprs/functions.h"

#include <algorithm>

#include "compiler/syntax/parse.h"

namespace hfc::sema {
namespace {

bool is_written_out(const ast::Type& type) {
  return type.kind != ast::Type::Kind::Inferred && std::ranges::all_of(type.args, is_written_out);
}

bool has_typed_parameters(const ast::Function& function) {
  return function.generics.empty() &&
         std::ranges::all_of(function.params, is_written_out, &ast::Parameter::type);
}

bool has_mutable_reference(const ast::Type& type) {
  return type.mutable_reference || std::ranges::any_of(type.args, has_mutable_reference);
}

// What is not resolved yet may turn out to be a place.
bool is_place(const TypedExpr* typed) {
  if (typed->kind == ExprKind::Block) {
    return typed->args.empty() || (typed->prepares_place && is_place(typed->args.back()));
  }
  const bool part = typed->kind == ExprKind::Field ||
                    (typed->kind == ExprKind::Builtin && typed->builtin == Builtin::Index);
  return part ? is_place(typed->args[0]) : typed->kind == ExprKind::Local;
}

}  // namespace

TypedExpr* report_misplaced_aggregate(ExprBuilder& exprs, const ast::Name& name) {
  return exprs.error(
      diag::kMisplacedAggregate, name.range,
      fmt::format("`{}` is an aggregate, and there are no rows here", name.text),
      "use it in `aggregate`, `aggregate_keyed`, `rolling`, a window or an `aggregate fn`");
}

TypedExpr* Functions::call_argument(const Argument& callee, const Arguments& args, SourceRange at,
                                    const Scope& scope) {
  const auto deeper = exprs_.nest(at);
  Scope inner = callee.scope;
  if (scope.aggregates != Scope::Aggregates::NotAllowed) inner.aggregates = scope.aggregates;
  const ast::Expr& text = *callee.text;
  if (text.kind == ast::Expr::Kind::Path) return inner_.call(text.path, args, text.range, inner);
  if (text.params.size() != args.size()) {
    return exprs_.error(diag::kArgumentCount, text.range,
                        fmt::format("this closure has {}, but is given {}",
                                    count_of(text.params.size(), "parameter"), args.size()));
  }
  return inline_body(text.params, text.type, text.args[0], args, at, inner);
}

// Moves to `steps` whatever it takes to reach a place, so that the rest can be used many times.
TypedExpr* Functions::pin_place(TypedExpr* place, std::vector<TypedExpr*>& steps) {
  if (place->args.empty()) return place;
  if (place->kind == ExprKind::Block) {
    steps.insert(steps.end(), place->args.begin(), place->args.end() - 1);
    return pin_place(place->args.back(), steps);
  }
  place->args[0] = pin_place(place->args[0], steps);
  if (place->kind == ExprKind::Builtin && place->args[1]->kind != ExprKind::Local) {
    place->args[1] = exprs_.local(exprs_.name_value("index", place->args[1], steps), place->range);
  }
  return place;
}

TypedExpr* Functions::inline_body(std::span<const ast::Parameter> params, const ast::Type& result,
                                  const ast::Expr& body, const Arguments& args, SourceRange at,
                                  Scope scope) {
  Routine& inlined = exprs_.routine(Routine{.range = at, .result = names_.type(result, scope)});
  std::vector<TypedExpr*> steps;
  for (size_t i = 0; i < params.size(); ++i) {
    const ast::Pattern& written = params[i].pattern;
    const bool named = written.kind == ast::Pattern::Kind::Name;
    if (args[i].callable && named) {
      scope.names = names_.bind(written.path.last(), args[i], scope.names);
      continue;
    }
    TypedExpr* value = inner_.value_of(args[i]);
    value = Conversions(exprs_).fit(value, names_.type(params[i].type, scope), scope.dialect);
    // In the compiler's own functions, a `ref` parameter is the caller's place and not a copy.
    if (written.is_ref && scope.module == &no_module_ && is_place(value)) {
      scope.names = names_.bind(written.path.last(), {pin_place(value, steps)}, scope.names);
      continue;
    }
    Pat* bound = patterns_.check_pattern(written, value->type, value, scope);
    if (bound->variable != nullptr) bound->variable->passed_to = &inlined;
    steps.push_back(exprs_.let(bound, value));
    steps.back()->is_argument = true;
  }
  scope.returns_from = &inlined;
  scope.loop = nullptr;
  TypedExpr* value = inner_.check(body, scope, inlined.result);
  if (inlined.returns) {
    // A `return` leaves the innermost Lambda, so the body runs as Some(()).map(|_| body).unwrap().
    TypedExpr* lambda = exprs_.make(ExprKind::Lambda, inlined.result, at, {value});
    lambda->patterns = {exprs_.make(PatternKind::Wildcard, solver_.unit(), at)};
    TypedExpr* once = exprs_.variant(solver_.option(solver_.unit()), 1, exprs_.unit(at), at);
    value = exprs_.make(
        Builtin::Unwrap, inlined.result, at,
        {exprs_.make(Builtin::Map, solver_.option(inlined.result), at, {once, lambda})});
  }
  steps.push_back(value);
  return exprs_.sequence(std::move(steps), at);
}

TypedExpr* Functions::expand(std::string_view source, const Arguments& args, SourceRange at,
                             const Scope& scope) {
  const auto [entry, added] = expansions_.try_emplace({source, at});
  if (added) entry->second = std::move(parse_generated(source, at).functions.at(0));
  const ast::Function& function = entry->second;
  Scope inner{.module = &no_module_, .frame = scope.frame, .aggregates = scope.aggregates};
  inner.generics = names_.instantiate(function.generics, {}, scope);
  inner.dialect =
      function.is_aggregate ? scope.dialect : std::min(scope.dialect, Dialect::Widening);
  inner.rows = scope.rows;
  if (function.is_aggregate &&
      !exprs_.require_count(function.params.size(), args.size(), function.name))
    return exprs_.placeholder(at);
  for (size_t i = 0; i < args.size(); ++i) {
    const std::string& name = function.params[i].pattern.path.last().text;
    const bool wants_closure = name == "f" || name == "g";
    if (args[i].callable && !wants_closure) return inner_.value_of(args[i]);
    if (!args[i].callable && wants_closure) {
      return exprs_.error(diag::kMisplacedClosure, args[i].range(), "expected a closure");
    }
  }
  TypedExpr* typed = inline_body(function.params, function.result, function.body, args, at, inner);
  if (!function.result.mutable_reference) return typed;
  // A result of type `&mut T` is a place.
  for (TypedExpr* block = typed; block->kind == ExprKind::Block && !block->args.empty();
       block = block->args.back()) {
    block->prepares_place = true;
  }
  return typed;
}

Scope Functions::enter(Declared<ast::Function> function, Routine* instance, const ast::Path& path,
                       const Scope& caller) {
  const size_t depth = caller.frame != nullptr ? caller.frame->depth + 1 : 0;
  if (depth > kMaxExpansionDepth) expands_too_far(reporter_, path.last().range);
  for (const ast::Parameter& parameter : function->params) {
    if (!has_mutable_reference(parameter.type)) continue;
    const auto site = reporter_.within(nullptr);
    exprs_.error(
        diag::kLostChange, parameter.type.range,
        "a function cannot take `&mut`: it gets a copy, and the caller would see no change",
        "take the value, and return the new one");
  }
  return {.module = function.module,
          .generics = names_.instantiate(function->generics, path, caller),
          .frame = &frames_.emplace_back(Frame{function.decl, instance, caller.frame, depth}),
          .returns_from = instance};
}

void Functions::check_signature(const ast::Function& function, Routine& routine, Scope& scope) {
  const Binding* const outer = scope.names;
  for (const ast::Parameter& parameter : function.params) {
    routine.params.push_back(patterns_.check_pattern(
        parameter.pattern, names_.type(parameter.type, scope), nullptr, scope));
  }
  std::vector<ast::Name> names;
  for (const Binding* each = scope.names; each != outer; each = each->outer) {
    each->variable->is_fn_parameter = true;
    names.push_back(each->name);
  }
  require_distinct(reporter_, names);
  for (const ast::Name& name : function.generics)
    routine.generics.push_back(scope.generics->at(name.text));
  routine.result = names_.type(function.result, scope);
  if (function.header.empty()) return;

  if (!function.result.range.file) routine.result = solver_.unit();
  if (!has_typed_parameters(function) ||
      (function.result.range.file && !is_written_out(function.result))) {
    exprs_.error(diag::kInvalidType, function.name.range,
                 "an extern function's types are written in full");
  }
  for (const ast::Attribute& attribute : function.attributes) {
    routine.assumed_pure = attribute.name.text == "assume" && attribute.args.size() == 1 &&
                           attribute.args[0].text == "pure";
    if (!routine.assumed_pure) {
      exprs_.error(diag::kBadAttribute, attribute.name.range,
                   "an extern function takes only #[assume(pure)]");
    }
  }
}

Routine* Functions::instance(Declared<ast::Function> function, const ast::Path& path,
                             const Arguments& args, const Scope& scope) {
  const bool fixed = has_typed_parameters(*function.decl);
  std::string key;
  bool reusable = path.types.empty();
  for (size_t i = 0; i < args.size() && !fixed && reusable; ++i) {
    const std::string part = Solver::fingerprint(args[i].value->type);
    reusable = !part.empty();
    key += part;
  }
  const auto known = instances_.find({function.decl, key});
  if (reusable && known != instances_.end()) return known->second;

  Routine* routine = &exprs_.routine(Routine{.range = function->name.range, .decl = function.decl});
  Scope inner = enter(function, routine, path, scope);
  const auto site = reporter_.within(
      fixed ? nullptr : reporter_.new_site(function->name.text, path.last().range));
  check_signature(*function.decl, *routine, inner);
  // The body is checked knowing the arguments. The caller reports those that do not fit.
  for (size_t i = 0; i < args.size() && !fixed; ++i) {
    solver_.unify(routine->params[i]->type, args[i].value->type, args[i].range());
  }
  if (function->header.empty())
    routine->body = inner_.check(function->body, inner, routine->result);
  solver_.settle();
  const auto decided = [](Ty type) { return !Solver::fingerprint(type).empty(); };
  if (reusable && decided(routine->result) && std::ranges::all_of(routine->generics, decided)) {
    instances_[{function.decl, key}] = routine;
  }
  return routine;
}

TypedExpr* Functions::call_function(Declared<ast::Function> function, const ast::Path& path,
                                    const Arguments& args, SourceRange at, const Scope& scope) {
  const std::string& name = function->name.text;
  if (!exprs_.require_count(function->params.size(), args.size(), path.last()))
    return exprs_.placeholder(at);
  const Frame* active = scope.frame;
  while (active != nullptr && active->decl != function.decl) active = active->caller;

  if (function->is_aggregate || std::ranges::any_of(args, &Argument::callable)) {
    if (!function->header.empty()) {
      return inner_.value_of(*std::ranges::find_if(args, &Argument::callable));
    }
    if (active != nullptr) {
      return exprs_.error(
          diag::kRecursiveDefinition, at,
          fmt::format("`{}` {}, so it cannot call itself", name,
                      function->is_aggregate ? "is an aggregate fn" : "takes a closure"));
    }
    if (function->is_aggregate && scope.aggregates == Scope::Aggregates::NotAllowed) {
      return report_misplaced_aggregate(exprs_, path.last());
    }
    Scope inner = enter(function, nullptr, path, scope);
    inner.aggregates = function->is_aggregate ? scope.aggregates : Scope::Aggregates::NotAllowed;
    inner.dialect = function->is_aggregate ? scope.dialect : Dialect::Plain;
    inner.rows = scope.rows;
    const auto site = reporter_.within(reporter_.new_site(name, path.last().range));
    return inline_body(function->params, function->result, function->body, args, at, inner);
  }

  const Routine* const routine = active != nullptr && active->instance != nullptr
                                     ? active->instance
                                     : instance(function, path, args, scope);
  TypedExpr* typed = exprs_.make(ExprKind::Call, routine->result, at);
  typed->callee = routine;
  for (size_t i = 0; i < args.size(); ++i) {
    typed->args.push_back(
        Conversions(exprs_).fit(args[i].value, routine->params[i]->type, scope.dialect));
  }
  return typed;
}

const Routine* Functions::standalone(Declared<ast::Function> function) {
  const ast::Path path{{function->name}};
  const Scope outside{function.module};
  if (!function->is_aggregate &&
      (has_typed_parameters(*function.decl) || !function->header.empty())) {
    return instance(function, path, {}, outside);
  }
  enter(function, nullptr, path, outside);
  return nullptr;
}

Routine* Functions::constant(const Argument& argument) {
  TypedExpr* body = inner_.value_of(argument);
  return &exprs_.routine(Routine{.range = argument.range(), .result = body->type, .body = body});
}

Routine* Functions::closure(const Argument& callee, std::span<const Ty> params,
                            const Scope& caller) {
  const SourceRange at = callee.range();
  Routine& routine = exprs_.routine(Routine{.range = at, .result = solver_.unknown()});
  const ast::Expr* const text = callee.callable ? callee.text : nullptr;
  const bool written_out = text != nullptr && text->kind == ast::Expr::Kind::Closure;
  if (written_out && text->params.size() == params.size()) {
    Scope scope = callee.scope;
    if (caller.aggregates != Scope::Aggregates::NotAllowed) scope.aggregates = caller.aggregates;
    scope.returns_from = &routine;
    scope.loop = nullptr;
    std::vector<TypedExpr*> steps;
    for (size_t i = 0; i < params.size(); ++i) {
      const ast::Parameter& parameter = text->params[i];
      Ty declared = names_.type(parameter.type, scope);
      if (Conversions::reshapes(params[i], declared)) {
        Variable* row = exprs_.variable("row", params[i], parameter.type.range);
        routine.params.push_back(exprs_.binder(row));
        TypedExpr* value =
            Conversions(exprs_).fit(exprs_.local(row, row->range), declared, Dialect::Plain);
        steps.push_back(exprs_.let(
            patterns_.check_pattern(parameter.pattern, declared, nullptr, scope), value));
        continue;
      }
      solver_.expect(params[i], declared, parameter.type.range);
      routine.params.push_back(
          patterns_.check_pattern(parameter.pattern, params[i], nullptr, scope));
    }
    routine.result = names_.type(text->type, scope);
    steps.push_back(inner_.check(text->args[0], scope, routine.result));
    routine.body = exprs_.sequence(std::move(steps), at);
    return &routine;
  }
  Arguments args;
  for (Ty param : params) {
    routine.params.push_back(exprs_.binder(
        exprs_.variable(params.size() == 2 && args.empty() ? "acc" : "x", param, at)));
    args.push_back({exprs_.local(routine.params.back()->variable, at)});
  }
  if (written_out) {
    routine.body = exprs_.error(
        diag::kArgumentCount, at,
        fmt::format("this closure should have {}, not {}", count_of(params.size(), "parameter"),
                    text->params.size()),
        params.size() == 1 && text->params.size() > 1 ? "take a tuple apart with `|(a, b)|`" : "");
  } else if (text != nullptr) {
    routine.body = call_argument(callee, args, at, caller);
  } else {
    const size_t errors = reporter_.error_count();
    routine.body = inner_.value_of(callee);
    if (!params.empty() && reporter_.error_count() == errors) {
      exprs_.error(diag::kMisplacedClosure, at,
                   "expected a closure, as in `|x| ...`, or a function's name");
    }
    if (!params.empty()) routine.body = exprs_.placeholder(at);
  }
  routine.result = routine.body->type;
  return &routine;
}

}  // namespace hfc::sema
