// Calls of the program's own functions and closures: instances for each use, and inlining.
#include <algorithm>
#include <cctype>

#include "format1/frozen/sema/exprs/checker.h"
#include "format1/frozen/sema/exprs/library.h"
#include "format1/frozen/syntax/parse.h"

namespace frozen::sema {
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
bool is_place(const Term* term) {
  if (term->kind == ExprKind::Block) {
    return term->args.empty() || (term->prepares_place && is_place(term->args.back()));
  }
  const bool part = term->kind == ExprKind::Field ||
                    (term->kind == ExprKind::Builtin && term->builtin == Builtin::Index);
  return part ? is_place(term->args[0]) : term->kind == ExprKind::Local;
}

}  // namespace

bool Checker::is_callable(const ast::Expr& expr, const Scope& scope) {
  if (expr.kind != ast::Expr::Kind::Path) return expr.kind == ast::Expr::Kind::Closure;
  const ast::Path& path = expr.path;
  if (const Binding* binding = find_binding(path, scope, false)) return binding->argument.callable;
  if (find_item(&Module::constants, path, scope)) return false;
  if (find_item(&Module::functions, path, scope)) return true;
  if (const auto constructor = find_constructor(path, scope)) return constructor->arity != 0;
  const std::string& name = path.last().text;
  if (path.names.size() > 1) return std::islower(static_cast<unsigned char>(name.front())) != 0;
  return is_free_function(name);
}

Argument Checker::unchecked(const ast::Expr& expr, const Scope& scope) {
  if (expr.kind == ast::Expr::Kind::Path) {
    const Binding* const binding = find_binding(expr.path, scope, false);
    if (binding != nullptr && binding->argument.text != nullptr) return binding->argument;
  }
  return {.text = &expr, .scope = scope, .callable = is_callable(expr, scope)};
}

const Binding* Checker::bind(const ast::Name& name, const Argument& argument,
                             const Binding* outer) {
  return &bindings_.emplace_back(Binding{name, outer, nullptr, argument});
}

Checker::Arguments Checker::check_arguments(std::span<const ast::Expr> exprs, const Scope& scope) {
  Arguments args;
  args.reserve(exprs.size());
  for (const ast::Expr& expr : exprs) {
    args.push_back(is_callable(expr, scope) ? unchecked(expr, scope)
                                            : Argument{check(expr, scope)});
  }
  return args;
}

Term* Checker::value_of(const Argument& argument) {
  if (argument.value != nullptr) return argument.value;
  if (!argument.callable) {
    return argument.declared != nullptr ? check(*argument.text, argument.scope, argument.declared)
                                        : check(*argument.text, argument.scope);
  }
  if (argument.text->kind == ast::Expr::Kind::Path) return check(*argument.text, argument.scope);
  return error(diag::kMisplacedClosure, argument.range(), "a closure is not a value");
}

bool Checker::require_count(size_t wanted, size_t given, const ast::Name& name) {
  if (wanted == given) return true;
  error(diag::kArgumentCount, name.range,
        fmt::format("`{}` takes {}, not {}", name.text, count_of(wanted, "argument"), given));
  return false;
}

Term* Checker::check_call(const ast::Expr& expr, const Scope& scope) {
  Scope inner = scope;
  if (scope.aggregates == Scope::Aggregates::Allowed &&
      find_aggregate(expr.path, expr.args.size()) &&
      find_binding(expr.path, scope, true) == nullptr &&
      !find_item(&Module::functions, expr.path, scope)) {
    inner.aggregates = Scope::Aggregates::InsideOne;
  }
  return call(expr.path, check_arguments(expr.args, inner), expr.range, scope);
}

Term* Checker::call(const ast::Path& path, const Arguments& args, SourceRange at,
                    const Scope& scope) {
  if (const Binding* binding = find_binding(path, scope, true)) {
    return call_argument(binding->argument, args, at, scope);
  }
  if (const auto function = find_item(&Module::functions, path, scope)) {
    return call_function(function, path, args, at, scope);
  }
  if (const auto constructor = find_constructor(path, scope)) {
    return construct(*constructor, path.last(), args, at);
  }
  if (Ty owner = owner_of(path, scope)) return call_associated(owner, path, args, at, scope);
  if (Term* term = call_built_in(path, args, at, scope)) return term;
  if (const Binding* binding = find_binding(path, scope, false)) {
    const Argument& given = binding->argument;
    const bool passed = given.text != nullptr || given.value != nullptr;
    return error(diag::kMisplacedClosure, passed ? given.range() : path.last().range,
                 fmt::format("`{}` is called, but it is not a closure", path.last().text));
  }
  return report_unknown(path, "function");
}

Term* Checker::construct(const Constructor& constructor, const ast::Name& name,
                         const Arguments& args, SourceRange at) {
  if (constructor.arity == Nominal::kBraced) {
    return error(diag::kMissingField, at, fmt::format("`{}` has named fields", name.text));
  }
  if (!require_count(constructor.arity, args.size(), name)) return placeholder(at);
  if (constructor.payload == nullptr) return variant(constructor.type, 0, nullptr, at);
  const bool bare = constructor.variant && args.size() == 1;
  Term* payload = make(ExprKind::Record, constructor.payload, at);
  for (size_t i = 0; i < args.size(); ++i) {
    Term* value = payload->args.emplace_back(value_of(args[i]));
    solver_.expect(bare ? payload->type : solver_.member(payload->type, i), value->type,
                   value->range);
  }
  if (!constructor.variant) return payload;
  return variant(constructor.type, *constructor.variant, bare ? payload->args[0] : payload, at);
}

Term* Checker::call_argument(const Argument& callee, const Arguments& args, SourceRange at,
                             const Scope& scope) {
  const Override<size_t> deeper(depth_, depth_ + 1);
  if (depth_ > kMaxExpansionDepth) expands_too_far(reporter_, at);
  Scope inner = callee.scope;
  if (scope.aggregates != Scope::Aggregates::NotAllowed) inner.aggregates = scope.aggregates;
  const ast::Expr& text = *callee.text;
  if (text.kind == ast::Expr::Kind::Path) return call(text.path, args, text.range, inner);
  if (text.params.size() != args.size()) {
    return error(diag::kArgumentCount, text.range,
                 fmt::format("this closure has {}, but is given {}",
                             count_of(text.params.size(), "parameter"), args.size()));
  }
  return inline_body(text.params, text.type, text.args[0], args, at, inner);
}

// Moves to `steps` whatever it takes to reach a place, so that the rest can be used many times.
Term* Checker::pin_place(Term* place, std::vector<Term*>& steps) {
  if (place->args.empty()) return place;
  if (place->kind == ExprKind::Block) {
    steps.insert(steps.end(), place->args.begin(), place->args.end() - 1);
    return pin_place(place->args.back(), steps);
  }
  place->args[0] = pin_place(place->args[0], steps);
  if (place->kind == ExprKind::Builtin && place->args[1]->kind != ExprKind::Local) {
    place->args[1] = local(name_value("index", place->args[1], steps), place->range);
  }
  return place;
}

Term* Checker::inline_body(std::span<const ast::Parameter> params, const ast::Type& result,
                           const ast::Expr& body, const Arguments& args, SourceRange at,
                           Scope scope) {
  Routine& inlined = routines_.emplace_back(Routine{.range = at, .result = type(result, scope)});
  std::vector<Term*> steps;
  for (size_t i = 0; i < params.size(); ++i) {
    const ast::Pattern& written = params[i].pattern;
    const bool named = written.kind == ast::Pattern::Kind::Name;
    if (args[i].callable && named) {
      scope.names = bind(written.path.last(), args[i], scope.names);
      continue;
    }
    Term* value = value_of(args[i]);
    solver_.expect(type(params[i].type, scope), value->type, value->range);
    // In the compiler's own functions, a `ref` parameter is the caller's place and not a copy.
    if (written.is_ref && scope.module == &no_module_ && is_place(value)) {
      scope.names = bind(written.path.last(), {pin_place(value, steps)}, scope.names);
      continue;
    }
    Pat* bound = check_pattern(written, value->type, value, scope);
    if (bound->variable != nullptr) bound->variable->passed_to = &inlined;
    steps.push_back(let(bound, value));
    steps.back()->is_argument = true;
  }
  scope.returns_from = &inlined;
  scope.loop = nullptr;
  Term* value = check(body, scope, inlined.result);
  if (inlined.returns) {
    // A `return` leaves the innermost Lambda, so the body runs as Some(()).map(|_| body).unwrap().
    Term* lambda = make(ExprKind::Lambda, inlined.result, at, {value});
    lambda->patterns = {make(PatternKind::Wildcard, solver_.unit(), at)};
    Term* once = variant(option(solver_.unit()), 1, unit(at), at);
    value = make(Builtin::Unwrap, inlined.result, at,
                 {make(Builtin::Map, option(inlined.result), at, {once, lambda})});
  }
  steps.push_back(value);
  return sequence(std::move(steps), at);
}

Term* Checker::expand(std::string_view source, const Arguments& args, SourceRange at,
                      const Scope& scope) {
  const auto [entry, added] = expansions_.try_emplace({source, at});
  if (added) entry->second = parse_builtin_function(source, at);
  const ast::Function& function = entry->second;
  Scope inner{.module = &no_module_, .frame = scope.frame, .aggregates = scope.aggregates};
  inner.generics = instantiate(function.generics, {}, scope);
  for (size_t i = 0; i < args.size(); ++i) {
    const std::string& name = function.params[i].pattern.path.last().text;
    const bool wants_closure = name == "f" || name == "g";
    if (args[i].callable && !wants_closure) return value_of(args[i]);
    if (!args[i].callable && wants_closure) {
      return error(diag::kMisplacedClosure, args[i].range(), "expected a closure");
    }
  }
  Term* term = inline_body(function.params, function.result, function.body, args, at, inner);
  if (!function.result.mutable_reference) return term;
  // A result of type `&mut T` is a place.
  for (Term* block = term; block->kind == ExprKind::Block && !block->args.empty();
       block = block->args.back()) {
    block->prepares_place = true;
  }
  return term;
}

const Generics* Checker::instantiate(const std::vector<ast::Name>& names, const ast::Path& use,
                                     const Scope& scope) {
  if (use.types.size() > names.size()) {
    error(diag::kArgumentCount, use.last().range,
          fmt::format("`{}` takes {}, not {}", use.last().text,
                      count_of(names.size(), "type argument"), use.types.size()));
  }
  if (names.empty()) return nullptr;
  Generics& made = generics_.emplace_back();
  for (size_t i = 0; i < names.size(); ++i) {
    made[names[i].text] = i < use.types.size() ? type(use.types[i], scope) : solver_.unknown();
  }
  return &made;
}

Scope Checker::enter(Declared<ast::Function> function, Routine* instance, const ast::Path& path,
                     const Scope& caller) {
  const size_t depth = caller.frame != nullptr ? caller.frame->depth + 1 : 0;
  if (depth > kMaxExpansionDepth) expands_too_far(reporter_, path.last().range);
  for (const ast::Parameter& parameter : function->params) {
    if (!has_mutable_reference(parameter.type)) continue;
    const auto site = reporter_.within(nullptr);
    error(diag::kLostChange, parameter.type.range,
          "a function cannot take `&mut`: it gets a copy, and the caller would see no change");
  }
  return {.module = function.module,
          .generics = instantiate(function->generics, path, caller),
          .frame = &frames_.emplace_back(Frame{function.decl, instance, caller.frame, depth}),
          .returns_from = instance};
}

void Checker::check_signature(const ast::Function& function, Routine& routine, Scope& scope) {
  const Binding* const outer = scope.names;
  for (const ast::Parameter& parameter : function.params) {
    routine.params.push_back(
        check_pattern(parameter.pattern, type(parameter.type, scope), nullptr, scope));
  }
  std::vector<ast::Name> names;
  for (const Binding* each = scope.names; each != outer; each = each->outer) {
    each->variable->is_fn_parameter = true;
    names.push_back(each->name);
  }
  require_distinct(reporter_, names);
  for (const ast::Name& name : function.generics)
    routine.generics.push_back(scope.generics->at(name.text));
  routine.result = type(function.result, scope);
  if (function.header.empty()) return;

  if (!function.result.range.file) routine.result = solver_.unit();
  if (!has_typed_parameters(function) ||
      (function.result.range.file && !is_written_out(function.result))) {
    error(diag::kInvalidType, function.name.range,
          "an extern function's types are written in full");
  }
  for (const ast::Attribute& attribute : function.attributes) {
    routine.assumed_pure = attribute.name.text == "assume" && attribute.args.size() == 1 &&
                           attribute.args[0].text == "pure";
    if (!routine.assumed_pure) {
      error(diag::kBadAttribute, attribute.name.range,
            "an extern function takes only #[assume(pure)]");
    }
  }
}

Routine* Checker::instance(Declared<ast::Function> function, const ast::Path& path,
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

  Routine* routine =
      &routines_.emplace_back(Routine{.range = function->name.range, .decl = function.decl});
  Scope inner = enter(function, routine, path, scope);
  const auto site = reporter_.within(
      fixed ? nullptr : reporter_.new_site(function->name.text, path.last().range));
  check_signature(*function.decl, *routine, inner);
  // The body is checked knowing the arguments. The caller reports those that do not fit.
  for (size_t i = 0; i < args.size() && !fixed; ++i) {
    solver_.unify(routine->params[i]->type, args[i].value->type, args[i].range());
  }
  if (function->header.empty()) routine->body = check(function->body, inner, routine->result);
  solver_.settle();
  const auto decided = [](Ty type) { return !Solver::fingerprint(type).empty(); };
  if (reusable && decided(routine->result) && std::ranges::all_of(routine->generics, decided)) {
    instances_[{function.decl, key}] = routine;
  }
  return routine;
}

Term* Checker::call_function(Declared<ast::Function> function, const ast::Path& path,
                             const Arguments& args, SourceRange at, const Scope& scope) {
  const std::string& name = function->name.text;
  if (!require_count(function->params.size(), args.size(), path.last())) return placeholder(at);
  const Frame* active = scope.frame;
  while (active != nullptr && active->decl != function.decl) active = active->caller;

  if (function->is_aggregate || std::ranges::any_of(args, &Argument::callable)) {
    if (!function->header.empty()) {
      return value_of(*std::ranges::find_if(args, &Argument::callable));
    }
    if (active != nullptr) {
      return error(diag::kRecursiveDefinition, at,
                   fmt::format("`{}` {}, so it cannot call itself", name,
                               function->is_aggregate ? "is an aggregate fn" : "takes a closure"));
    }
    if (function->is_aggregate && scope.aggregates == Scope::Aggregates::NotAllowed) {
      return report_misplaced_aggregate(path.last());
    }
    Scope inner = enter(function, nullptr, path, scope);
    inner.aggregates = function->is_aggregate ? scope.aggregates : Scope::Aggregates::NotAllowed;
    const auto site = reporter_.within(reporter_.new_site(name, path.last().range));
    return inline_body(function->params, function->result, function->body, args, at, inner);
  }

  const Routine* const routine = active != nullptr && active->instance != nullptr
                                     ? active->instance
                                     : instance(function, path, args, scope);
  Term* term = make(ExprKind::Call, routine->result, at);
  term->callee = routine;
  for (size_t i = 0; i < args.size(); ++i) {
    solver_.expect(routine->params[i]->type, args[i].value->type, args[i].range());
    term->args.push_back(args[i].value);
  }
  return term;
}

const Routine* Checker::standalone(Declared<ast::Function> function) {
  const ast::Path path{{function->name}};
  const Scope outside{function.module};
  if (!function->is_aggregate &&
      (has_typed_parameters(*function.decl) || !function->header.empty())) {
    return instance(function, path, {}, outside);
  }
  enter(function, nullptr, path, outside);
  return nullptr;
}

const GlobalValue* Checker::global(Declared<ast::Constant> constant) {
  const auto [at, added] = globals_.try_emplace(constant.decl);
  if (!added) return &at->second;
  const auto site = reporter_.within(nullptr);
  const Scope scope{constant.module};
  Routine& value = routines_.emplace_back(
      Routine{.range = constant->value.range, .result = type(constant->type, scope)});
  at->second = {constant.decl, &value};
  value.body = check(constant->value, scope, value.result);
  return &at->second;
}

Routine* Checker::constant(const Argument& argument) {
  Term* body = value_of(argument);
  return &routines_.emplace_back(
      Routine{.range = argument.range(), .result = body->type, .body = body});
}

Routine* Checker::routine_of(const Argument& callee, std::span<const Ty> params, Scope caller) {
  const SourceRange at = callee.range();
  Routine& routine = routines_.emplace_back(Routine{.range = at, .result = solver_.unknown()});
  const ast::Expr* const text = callee.callable ? callee.text : nullptr;
  const bool written_out = text != nullptr && text->kind == ast::Expr::Kind::Closure;
  if (written_out && text->params.size() == params.size()) {
    Scope scope = callee.scope;
    if (caller.aggregates != Scope::Aggregates::NotAllowed) scope.aggregates = caller.aggregates;
    scope.returns_from = &routine;
    scope.loop = nullptr;
    for (size_t i = 0; i < params.size(); ++i) {
      const ast::Parameter& parameter = text->params[i];
      solver_.expect(params[i], type(parameter.type, scope), parameter.type.range);
      routine.params.push_back(check_pattern(parameter.pattern, params[i], nullptr, scope));
    }
    routine.result = type(text->type, scope);
    routine.body = check(text->args[0], scope, routine.result);
    return &routine;
  }
  Arguments args;
  for (Ty param : params) {
    routine.params.push_back(
        binder(variable(params.size() == 2 && args.empty() ? "acc" : "x", param, at)));
    args.push_back({local(routine.params.back()->variable, at)});
  }
  if (written_out) {
    routine.body = error(diag::kArgumentCount, at,
                         fmt::format("this closure should have {}, not {}",
                                     count_of(params.size(), "parameter"), text->params.size()));
  } else if (text != nullptr) {
    routine.body = call_argument(callee, args, at, caller);
  } else {
    const size_t errors = reporter_.error_count();
    routine.body = value_of(callee);
    if (!params.empty() && reporter_.error_count() == errors) {
      error(diag::kMisplacedClosure, at,
            "expected a closure, as in `|x| ...`, or a function's name");
    }
    if (!params.empty()) routine.body = placeholder(at);
  }
  routine.result = routine.body->type;
  return &routine;
}

Routine* Checker::closure(const Argument& argument, std::span<const Ty> params, bool aggregates) {
  return routine_of(
      argument, params,
      {.aggregates = aggregates ? Scope::Aggregates::Allowed : Scope::Aggregates::NotAllowed});
}

void Checker::set_in_place(Routine& step) {
  step.in_place = true;
  each_variable(*step.params.front(),
                [](Variable* each) { each->is_accumulator = each->mutated = true; });
}

}  // namespace frozen::sema
