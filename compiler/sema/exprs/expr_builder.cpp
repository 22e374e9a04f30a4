#include "compiler/sema/exprs/expr_builder.h"

#include <fmt/core.h>

#include "compiler/sema/exprs/changes.h"

namespace hfc::sema {

void expands_too_far(Reporter& reporter, SourceRange at) {
  reporter.too_large(at, fmt::format("with its functions and flows expanded, the program has more "
                                     "than {} expressions, or they are nested more than {} deep",
                                     kMaxExprs, kMaxExpansionDepth));
}

TypedExpr* ExprBuilder::make(ExprKind kind, Ty type, SourceRange at, std::vector<TypedExpr*> args) {
  if (exprs_.size() == kMaxExprs) expands_too_far(reporter_, at);
  return &exprs_.emplace_back(TypedExpr{kind, type, at, std::move(args)});
}

TypedExpr* ExprBuilder::make(Builtin builtin, Ty type, SourceRange at,
                             std::vector<TypedExpr*> args) {
  TypedExpr* typed = make(ExprKind::Builtin, type, at, std::move(args));
  typed->builtin = builtin;
  if (builtin_effect(builtin) == Effect::Mutates)
    note_change(solver_, reporter_, typed->args.front(), typed);
  return typed;
}

Pat* ExprBuilder::make(PatternKind kind, Ty type, SourceRange at, std::vector<Pat*> parts) {
  if (patterns_.size() == kMaxExprs) expands_too_far(reporter_, at);
  Pat* made = &patterns_.emplace_back(Pat{kind, type, at});
  made->parts = std::move(parts);
  return made;
}

// A placeholder becomes a Block around its value, through which a place is still a place.
void ExprBuilder::fill(TypedExpr* placeholder, TypedExpr* value) {
  placeholder->args = {value};
  placeholder->prepares_place = true;
  solver_.expect(placeholder->type, value->type, placeholder->range);
}

TypedExpr* ExprBuilder::once_known(const std::vector<TypedExpr*>& values, SourceRange at,
                                   std::function<TypedExpr*()> make) {
  std::vector<Ty> unknown;
  for (const TypedExpr* value : values) {
    if (!Solver::known(value->type)) unknown.push_back(value->type);
  }
  if (unknown.empty()) return make();
  TypedExpr* typed = placeholder(at);
  solver_.when_all_known(unknown, at,
                         [this, typed, make = std::move(make)] { fill(typed, make()); });
  return typed;
}

TypedExpr* ExprBuilder::literal(TypeKind kind, Literal value, SourceRange at) {
  TypedExpr* typed = make(ExprKind::Literal, solver_.make(kind), at);
  typed->literal = std::move(value);
  return typed;
}

TypedExpr* ExprBuilder::panic(std::string message, SourceRange at) {
  TypedExpr* typed = make(Builtin::Panic, solver_.unknown(), at,
                          {literal(TypeKind::String, std::move(message), at)});
  typed->diverges = true;
  return typed;
}

TypedExpr* ExprBuilder::variant(Ty type, uint32_t index, TypedExpr* payload, SourceRange at) {
  TypedExpr* typed = make(ExprKind::Variant, type, at);
  typed->index = index;
  if (payload != nullptr) typed->args = {payload};
  return typed;
}

TypedExpr* ExprBuilder::field(TypedExpr* record, size_t index, SourceRange at) {
  TypedExpr* typed = make(ExprKind::Field, solver_.member(record->type, index), at, {record});
  typed->index = static_cast<uint32_t>(index);
  return typed;
}

TypedExpr* ExprBuilder::sequence(std::vector<TypedExpr*> steps, SourceRange at) {
  if (steps.size() == 1) return steps.front();
  TypedExpr* block = make(ExprKind::Block, steps.back()->type, at);
  block->diverges = steps.back()->diverges;
  block->args = std::move(steps);
  return block;
}

TypedExpr* ExprBuilder::arm(Pat* pattern, TypedExpr* body, TypedExpr* guard) {
  if (guard == nullptr) guard = literal(TypeKind::Bool, int64_t{1}, body->range);
  TypedExpr* typed = make(ExprKind::Arm, body->type, pattern->range, {guard, body});
  typed->patterns = {pattern};
  return typed;
}

TypedExpr* ExprBuilder::match(TypedExpr* subject, const std::vector<TypedExpr*>& arms,
                              SourceRange at) {
  TypedExpr* typed = make(ExprKind::Match, solver_.unknown(), at, {subject});
  typed->diverges = true;
  for (TypedExpr* each : arms) {
    solver_.expect(typed->type, each->type, each->args[1]->range);
    typed->diverges &= each->args[1]->diverges;
    typed->args.push_back(each);
  }
  return typed;
}

TypedExpr* ExprBuilder::let(Pat* pattern, TypedExpr* value) {
  TypedExpr* typed = make(ExprKind::Let, solver_.unit(), pattern->range, {value});
  typed->patterns = {pattern};
  each_variable(*pattern, [&](Variable* each) { each->let = typed; });
  return typed;
}

TypedExpr* ExprBuilder::local(Variable* variable, SourceRange at) {
  TypedExpr* typed = make(ExprKind::Local, variable->type, at);
  typed->variable = variable;
  return typed;
}

TypedExpr* ExprBuilder::convert(TypedExpr* collection, Ty target) {
  return make(Builtin::Convert, target, collection->range, {collection});
}

TypedExpr* ExprBuilder::is_some(TypedExpr* option) {
  return make(Builtin::IsSome, solver_.make(TypeKind::Bool), option->range, {option});
}

TypedExpr* ExprBuilder::unwrap(TypedExpr* option) {
  TypedExpr* typed = make(Builtin::Unwrap, solver_.unknown(), option->range, {option});
  solver_.expect(solver_.option(typed->type), option->type, option->range);
  return typed;
}

TypedExpr* ExprBuilder::match_option(TypedExpr* option, Variable* held, TypedExpr* present,
                                     TypedExpr* absent) {
  const SourceRange at = option->range;
  Pat* holds = make(PatternKind::Variant, option->type, at, {binder(held)});
  holds->index = 1;
  return match(option,
               {arm(holds, present), arm(make(PatternKind::Wildcard, option->type, at), absent)},
               at);
}

TypedExpr* ExprBuilder::map_option(TypedExpr* option,
                                   const std::function<TypedExpr*(TypedExpr*)>& then) {
  const SourceRange at = option->range;
  Variable* held = variable("value", Solver::arg(option->type, 0), at);
  TypedExpr* present = then(local(held, at));
  return match_option(option, held, present,
                      variant(solver_.option(solver_.unknown()), 0, nullptr, at));
}

Variable* ExprBuilder::variable(std::string name, Ty type, SourceRange at) {
  return &variables_.emplace_back(Variable{std::move(name), type, at});
}

Variable* ExprBuilder::name_value(std::string name, TypedExpr* value,
                                  std::vector<TypedExpr*>& steps) {
  Variable* named = variable(std::move(name), value->type, value->range);
  steps.push_back(let(binder(named), value));
  steps.back()->is_argument = true;
  return named;
}

Pat* ExprBuilder::binder(Variable* variable) {
  Pat* made = make(PatternKind::Bind, variable->type, variable->range);
  made->variable = variable;
  return made;
}

TypedExpr* ExprBuilder::error(DiagnosticKind kind, SourceRange at, std::string message,
                              std::string fix) {
  reporter_.report(kind, at, std::move(message)).help(std::move(fix));
  return placeholder(at);
}

Ty ExprBuilder::element(Ty collection, SourceRange at) {
  Ty item = solver_.unknown();
  solver_.when_known(collection, at, [this, collection, item, at] {
    const TypeKind kind = Solver::kind(collection);
    if (!is_iterable(kind)) {
      error(diag::kTypeMismatch, at,
            fmt::format("expected a collection, found `{}`", Solver::spell(collection)),
            kind == TypeKind::String ? "iterate over its `.chars()` or `.split(...)`"
            : is_lattice_kind(kind)  ? "`.reveal()` gives a lattice's value"
                                     : "a collection is a Vec, Set, Map, Option or range");
      return;
    }
    solver_.expect(item,
                   kind == TypeKind::Map
                       ? solver_.make(TypeKind::Tuple, Solver::resolve(collection)->args)
                       : Solver::arg(collection, 0),
                   at);
  });
  return item;
}

// Gives `items` as a `target`. Unless something asks for another type, that is their own.
TypedExpr* ExprBuilder::collect(TypedExpr* items, Ty target, SourceRange at) {
  Ty item = element(items->type, items->range);
  solver_.guess(Solver::Guess::Collection, target, items->type, at);
  solver_.when_known(target, at, [=, this] {
    const TypeKind kind = Solver::kind(target);
    if (kind == TypeKind::String) {
      solver_.when_known(item, at, [=, this] {
        if (!Solver::is(item, TypeKind::Char)) solver_.expect(target, item, at);
      });
    } else if (is_collection(kind)) {
      solver_.expect(element(target, at), item, at);
    } else {
      solver_.expect(target, items->type, at);
    }
  });
  TypedExpr* typed = convert(items, target);
  typed->range = at;
  return typed;
}

bool ExprBuilder::require_count(size_t wanted, size_t given, const ast::Name& name) {
  if (wanted == given) return true;
  error(diag::kArgumentCount, name.range,
        fmt::format("`{}` takes {}, not {}", name.text, count_of(wanted, "argument"), given));
  return false;
}

Override<size_t> ExprBuilder::nest(SourceRange at, size_t levels) {
  if (depth_ + levels > kMaxExpansionDepth) expands_too_far(reporter_, at);
  return {depth_, depth_ + levels};
}

}  // namespace hfc::sema
