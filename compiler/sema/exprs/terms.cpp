#include "compiler/sema/exprs/terms.h"

#include <fmt/core.h>

#include "compiler/sema/exprs/changes.h"

namespace hfc::sema {

void expands_too_far(Reporter& reporter, SourceRange at) {
  reporter.too_large(at, fmt::format("with its functions and flows expanded, the program has more "
                                     "than {} expressions, or they are nested more than {} deep",
                                     kMaxTerms, kMaxExpansionDepth));
}

Term* TermBuilder::make(ExprKind kind, Ty type, SourceRange at, std::vector<Term*> args) {
  if (terms_.size() == kMaxTerms) expands_too_far(reporter_, at);
  return &terms_.emplace_back(Term{kind, type, at, std::move(args)});
}

Term* TermBuilder::make(Builtin builtin, Ty type, SourceRange at, std::vector<Term*> args) {
  Term* term = make(ExprKind::Builtin, type, at, std::move(args));
  term->builtin = builtin;
  if (builtin_effect(builtin) == Effect::Mutates)
    note_change(solver_, reporter_, term->args.front(), term);
  return term;
}

Pat* TermBuilder::make(PatternKind kind, Ty type, SourceRange at, std::vector<Pat*> parts) {
  if (patterns_.size() == kMaxTerms) expands_too_far(reporter_, at);
  Pat* made = &patterns_.emplace_back(Pat{kind, type, at});
  made->parts = std::move(parts);
  return made;
}

// A placeholder becomes a Block around its value, through which a place is still a place.
void TermBuilder::fill(Term* placeholder, Term* value) {
  placeholder->args = {value};
  placeholder->prepares_place = true;
  solver_.expect(placeholder->type, value->type, placeholder->range);
}

Term* TermBuilder::once_known(const std::vector<Term*>& values, SourceRange at,
                              std::function<Term*()> make) {
  std::vector<Ty> unknown;
  for (const Term* value : values) {
    if (!Solver::known(value->type)) unknown.push_back(value->type);
  }
  if (unknown.empty()) return make();
  Term* term = placeholder(at);
  solver_.when_all_known(unknown, at, [this, term, make = std::move(make)] { fill(term, make()); });
  return term;
}

Term* TermBuilder::literal(TypeKind kind, Literal value, SourceRange at) {
  Term* term = make(ExprKind::Literal, solver_.make(kind), at);
  term->literal = std::move(value);
  return term;
}

Term* TermBuilder::panic(std::string message, SourceRange at) {
  Term* term = make(Builtin::Panic, solver_.unknown(), at,
                    {literal(TypeKind::String, std::move(message), at)});
  term->diverges = true;
  return term;
}

Term* TermBuilder::variant(Ty type, uint32_t index, Term* payload, SourceRange at) {
  Term* term = make(ExprKind::Variant, type, at);
  term->index = index;
  if (payload != nullptr) term->args = {payload};
  return term;
}

Term* TermBuilder::field(Term* record, size_t index, SourceRange at) {
  Term* term = make(ExprKind::Field, solver_.member(record->type, index), at, {record});
  term->index = static_cast<uint32_t>(index);
  return term;
}

Term* TermBuilder::sequence(std::vector<Term*> steps, SourceRange at) {
  if (steps.size() == 1) return steps.front();
  Term* block = make(ExprKind::Block, steps.back()->type, at);
  block->diverges = steps.back()->diverges;
  block->args = std::move(steps);
  return block;
}

Term* TermBuilder::arm(Pat* pattern, Term* body, Term* guard) {
  if (guard == nullptr) guard = literal(TypeKind::Bool, int64_t{1}, body->range);
  Term* term = make(ExprKind::Arm, body->type, pattern->range, {guard, body});
  term->patterns = {pattern};
  return term;
}

Term* TermBuilder::match(Term* subject, const std::vector<Term*>& arms, SourceRange at) {
  Term* term = make(ExprKind::Match, solver_.unknown(), at, {subject});
  term->diverges = true;
  for (Term* each : arms) {
    solver_.expect(term->type, each->type, each->args[1]->range);
    term->diverges &= each->args[1]->diverges;
    term->args.push_back(each);
  }
  return term;
}

Term* TermBuilder::let(Pat* pattern, Term* value) {
  Term* term = make(ExprKind::Let, solver_.unit(), pattern->range, {value});
  term->patterns = {pattern};
  each_variable(*pattern, [&](Variable* each) { each->let = term; });
  return term;
}

Term* TermBuilder::local(Variable* variable, SourceRange at) {
  Term* term = make(ExprKind::Local, variable->type, at);
  term->variable = variable;
  return term;
}

Term* TermBuilder::convert(Term* collection, Ty target) {
  return make(Builtin::Convert, target, collection->range, {collection});
}

Term* TermBuilder::is_some(Term* option) {
  return make(Builtin::IsSome, solver_.make(TypeKind::Bool), option->range, {option});
}

Term* TermBuilder::unwrap(Term* option) {
  Term* term = make(Builtin::Unwrap, solver_.unknown(), option->range, {option});
  solver_.expect(solver_.option(term->type), option->type, option->range);
  return term;
}

Term* TermBuilder::match_option(Term* option, Variable* held, Term* present, Term* absent) {
  const SourceRange at = option->range;
  Pat* holds = make(PatternKind::Variant, option->type, at, {binder(held)});
  holds->index = 1;
  return match(option,
               {arm(holds, present), arm(make(PatternKind::Wildcard, option->type, at), absent)},
               at);
}

Term* TermBuilder::map_option(Term* option, const std::function<Term*(Term*)>& then) {
  const SourceRange at = option->range;
  Variable* held = variable("value", Solver::arg(option->type, 0), at);
  Term* present = then(local(held, at));
  return match_option(option, held, present,
                      variant(solver_.option(solver_.unknown()), 0, nullptr, at));
}

Variable* TermBuilder::variable(std::string name, Ty type, SourceRange at) {
  return &variables_.emplace_back(Variable{std::move(name), type, at});
}

Variable* TermBuilder::name_value(std::string name, Term* value, std::vector<Term*>& steps) {
  Variable* named = variable(std::move(name), value->type, value->range);
  steps.push_back(let(binder(named), value));
  steps.back()->is_argument = true;
  return named;
}

Pat* TermBuilder::binder(Variable* variable) {
  Pat* made = make(PatternKind::Bind, variable->type, variable->range);
  made->variable = variable;
  return made;
}

Term* TermBuilder::error(DiagnosticKind kind, SourceRange at, std::string message,
                         std::string fix) {
  reporter_.report(kind, at, std::move(message)).help(std::move(fix));
  return placeholder(at);
}

Ty TermBuilder::element(Ty collection, SourceRange at) {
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
Term* TermBuilder::collect(Term* items, Ty target, SourceRange at) {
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
  Term* term = convert(items, target);
  term->range = at;
  return term;
}

bool TermBuilder::require_count(size_t wanted, size_t given, const ast::Name& name) {
  if (wanted == given) return true;
  error(diag::kArgumentCount, name.range,
        fmt::format("`{}` takes {}, not {}", name.text, count_of(wanted, "argument"), given));
  return false;
}

Override<size_t> TermBuilder::nest(SourceRange at, size_t levels) {
  if (depth_ + levels > kMaxExpansionDepth) expands_too_far(reporter_, at);
  return {depth_, depth_ + levels};
}

}  // namespace hfc::sema
