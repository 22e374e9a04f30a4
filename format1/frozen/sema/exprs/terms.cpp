// The checker's ways to make terms and patterns.
#include "format1/frozen/sema/exprs/checker.h"

namespace frozen::sema {

void expands_too_far(Reporter& reporter, SourceRange at) {
  reporter.too_large(at, fmt::format("with its functions and flows expanded, the program has more "
                                     "than {} expressions, or they are nested more than {} deep",
                                     kMaxTerms, kMaxExpansionDepth));
}

Term* Checker::make(ExprKind kind, Ty type, SourceRange at, std::vector<Term*> args) {
  if (terms_.size() == kMaxTerms) expands_too_far(reporter_, at);
  return &terms_.emplace_back(Term{kind, type, at, std::move(args)});
}

Term* Checker::make(Builtin builtin, Ty type, SourceRange at, std::vector<Term*> args) {
  Term* term = make(ExprKind::Builtin, type, at, std::move(args));
  term->builtin = builtin;
  if (builtin_effect(builtin) == Effect::Mutates) note_change(term->args.front(), term);
  return term;
}

// A placeholder becomes a Block around its value, through which a place is still a place.
void Checker::fill(Term* placeholder, Term* value) {
  placeholder->args = {value};
  placeholder->prepares_place = true;
  solver_.expect(placeholder->type, value->type, placeholder->range);
}

Term* Checker::literal(TypeKind kind, Literal value, SourceRange at) {
  Term* term = make(ExprKind::Literal, simple(kind), at);
  term->literal = std::move(value);
  return term;
}

Term* Checker::panic(std::string message, SourceRange at) {
  Term* term = make(Builtin::Panic, solver_.unknown(), at,
                    {literal(TypeKind::String, std::move(message), at)});
  term->diverges = true;
  return term;
}

Term* Checker::variant(Ty type, uint32_t index, Term* payload, SourceRange at) {
  Term* term = make(ExprKind::Variant, type, at);
  term->index = index;
  if (payload != nullptr) term->args = {payload};
  return term;
}

Term* Checker::field(Term* record, size_t index, SourceRange at) {
  Term* term = make(ExprKind::Field, solver_.member(record->type, index), at, {record});
  term->index = static_cast<uint32_t>(index);
  return term;
}

Term* Checker::sequence(std::vector<Term*> steps, SourceRange at) {
  if (steps.size() == 1) return steps.front();
  Term* block = make(ExprKind::Block, steps.back()->type, at);
  block->diverges = steps.back()->diverges;
  block->args = std::move(steps);
  return block;
}

Term* Checker::arm(Pat* pattern, Term* body, Term* guard) {
  if (guard == nullptr) guard = literal(TypeKind::Bool, int64_t{1}, body->range);
  Term* term = make(ExprKind::Arm, body->type, pattern->range, {guard, body});
  term->patterns = {pattern};
  return term;
}

Term* Checker::match(Term* subject, const std::vector<Term*>& arms, SourceRange at) {
  Term* term = make(ExprKind::Match, solver_.unknown(), at, {subject});
  term->diverges = true;
  for (Term* each : arms) {
    solver_.expect(term->type, each->type, each->args[1]->range);
    term->diverges &= each->args[1]->diverges;
    term->args.push_back(each);
  }
  return term;
}

Term* Checker::let(Pat* pattern, Term* value) {
  Term* term = make(ExprKind::Let, solver_.unit(), pattern->range, {value});
  term->patterns = {pattern};
  each_variable(*pattern, [&](Variable* each) { each->let = term; });
  return term;
}

Term* Checker::local(Variable* variable, SourceRange at) {
  Term* term = make(ExprKind::Local, variable->type, at);
  term->variable = variable;
  return term;
}

Term* Checker::convert(Term* collection, Ty target) {
  return make(Builtin::Convert, target, collection->range, {collection});
}

Variable* Checker::variable(std::string name, Ty type, SourceRange at) {
  return &variables_.emplace_back(Variable{std::move(name), type, at});
}

Variable* Checker::name_value(std::string name, Term* value, std::vector<Term*>& steps) {
  Variable* named = variable(std::move(name), value->type, value->range);
  steps.push_back(let(binder(named), value));
  steps.back()->is_argument = true;
  return named;
}

Pat* Checker::make(PatternKind kind, Ty type, SourceRange at, std::vector<Pat*> parts) {
  if (patterns_.size() == kMaxTerms) expands_too_far(reporter_, at);
  Pat* made = &patterns_.emplace_back(Pat{kind, type, at});
  made->parts = std::move(parts);
  return made;
}

Pat* Checker::binder(Variable* variable) {
  Pat* made = make(PatternKind::Bind, variable->type, variable->range);
  made->variable = variable;
  return made;
}

Term* Checker::error(DiagnosticKind kind, SourceRange at, std::string message) {
  reporter_.report(kind, at, std::move(message));
  return placeholder(at);
}

}  // namespace frozen::sema
