// Which variables of a conjunction get values.
#pragma once

#include <set>

#include "compiler/souffle/ast.h"

namespace hfc::souffle {

using Variables = std::set<std::string>;
// Atoms and constraints, of which some may be negated.
using Literals = std::vector<Formula>;

Variables variables_of(const DatalogTerm& term);
Variables variables_of(const Formula& formula);
inline bool is_constructor(const DatalogTerm& term) {
  return term.kind == DatalogTerm::Kind::Record || term.kind == DatalogTerm::Kind::Branch;
}
inline bool is_equality(const Formula& formula) {
  return formula.kind == Formula::Kind::Constraint && formula.name == "=";
}
bool has_blank(const DatalogTerm& term);
// Whether it has a value once these variables have.
bool is_known(const DatalogTerm& term, const Variables& known);
// Those that are `known`, and those that follow. What is in an aggregate counts for nothing, and
// its value as known.
Variables grounded(const Literals& literals, Variables known = {});

// Puts terms in the place of some variables.
void substitute(Formula& formula, const std::map<std::string, DatalogTerm>& values);

inline DatalogTerm variable(std::string name, SourceRange at) {
  return {DatalogTerm::Kind::Variable, at, std::move(name)};
}
inline Formula equality(DatalogTerm left, DatalogTerm right) {
  const SourceRange at = right.range;
  return {Formula::Kind::Constraint, at, "=", {std::move(left), std::move(right)}};
}
inline Formula negation(Formula formula) {
  const SourceRange at = formula.range;
  return {Formula::Kind::Not, at, "", {}, {std::move(formula)}};
}

}  // namespace hfc::souffle
