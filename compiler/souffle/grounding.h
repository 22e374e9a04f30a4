// Which variables of a conjunction get values.
#pragma once

#include <set>

#include "compiler/souffle/ast.h"

namespace hfc::souffle {

using Variables = std::set<std::string>;
// Atoms and constraints, of which some may be negated.
using Literals = std::vector<Formula>;

Variables variables_of(const Term& term);
Variables variables_of(const Formula& formula);
inline bool is_constructor(const Term& term) {
  return term.kind == Term::Kind::Record || term.kind == Term::Kind::Branch;
}
inline bool is_equality(const Formula& formula) {
  return formula.kind == Formula::Kind::Constraint && formula.name == "=";
}
bool has_blank(const Term& term);
// Whether it has a value once these variables have.
bool is_known(const Term& term, const Variables& known);
// Those that are `known`, and those that follow. What is in an aggregate counts for nothing, and
// its value as known.
Variables grounded(const Literals& literals, Variables known = {});

// Puts terms in the place of some variables.
void substitute(Formula& formula, const std::map<std::string, Term>& values);

inline Term variable(std::string name, SourceRange at) {
  return {Term::Kind::Variable, at, std::move(name)};
}
inline Formula equality(Term left, Term right) {
  const SourceRange at = right.range;
  return {Formula::Kind::Constraint, at, "=", {std::move(left), std::move(right)}};
}
inline Formula negation(Formula formula) {
  const SourceRange at = formula.range;
  return {Formula::Kind::Not, at, "", {}, {std::move(formula)}};
}

}  // namespace hfc::souffle
