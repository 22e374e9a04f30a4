// Multiplies a body out into conjunctions.
#pragma once

#include "compiler/souffle/grounding.h"

namespace hfc::souffle {

// In each, only atoms, `match` and `contains` are negated, and no equality has records on both
// sides.
std::vector<Literals> alternatives(const Formula& body);

// Copies the rules of each `inline` relation that has no meaning of its own, because they leave a
// variable open, into the bodies that use it. Removes those rules.
void expand_open_relations(Component& program);

}  // namespace hfc::souffle
