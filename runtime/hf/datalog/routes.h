// Orders a rule's joins by the sizes that its relations have now.
#pragma once

#include <span>

#include "hf/datalog/rule.h"

namespace hf::datalog {

// The route for a batch of tuples of one atom of the body or, for Support and Restore, of the head.
// It is chosen again whenever the sizes have changed much, and makes the indexes that it needs.
const Route& route_for(Rule& rule, Goal goal, size_t atom);

// Of these atoms, the one from all of whose tuples all matches are found the soonest.
size_t best_start(const Rule& rule, std::span<const size_t> atoms);

}  // namespace hf::datalog
