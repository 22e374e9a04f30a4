#include "compiler/souffle/grounding.h"

#include <llvm/ADT/STLExtras.h>

namespace hfc::souffle {
namespace {

void match(const Term& pattern, Variables& known) {
  if (pattern.kind == Term::Kind::Variable) known.insert(pattern.text);
  if (!is_constructor(pattern) && pattern.kind != Term::Kind::Cast) return;
  for (const Term& part : pattern.args) match(part, known);
}

auto collector(Variables& found) {
  return [&found](const Term& term) {
    if (term.kind == Term::Kind::Variable) found.insert(term.text);
  };
}

void substitute(Term& term, const std::map<std::string, Term>& values) {
  for (Term& arg : term.args) substitute(arg, values);
  for (Formula& body : term.body) substitute(body, values);
  if (term.kind == Term::Kind::Variable && values.contains(term.text)) term = values.at(term.text);
}

}  // namespace

void substitute(Formula& formula, const std::map<std::string, Term>& values) {
  for (Term& arg : formula.args) substitute(arg, values);
  for (Formula& part : formula.parts) substitute(part, values);
}

Variables variables_of(const Term& term) {
  Variables found;
  walk_term(term, kIgnore, collector(found));
  return found;
}

Variables variables_of(const Formula& formula) {
  Variables found;
  walk_formula(formula, kIgnore, collector(found));
  return found;
}

bool has_blank(const Term& term) {
  return term.kind == Term::Kind::Blank || llvm::any_of(term.args, has_blank);
}

bool is_known(const Term& term, const Variables& known) {
  if (term.kind == Term::Kind::Aggregate) return true;
  if (term.kind == Term::Kind::Variable) return known.contains(term.text);
  return term.kind != Term::Kind::Blank &&
         llvm::all_of(term.args, [&](const Term& arg) { return is_known(arg, known); });
}

Variables grounded(const Literals& literals, Variables known) {
  for (size_t before = SIZE_MAX; std::exchange(before, known.size()) != known.size();) {
    for (const Formula& literal : literals) {
      for (size_t i = 0; i < literal.args.size(); ++i) {
        if (literal.kind == Formula::Kind::Atom ||
            (is_equality(literal) && is_known(literal.args[1 - i], known)))
          match(literal.args[i], known);
      }
    }
  }
  return known;
}

}  // namespace hfc::souffle
