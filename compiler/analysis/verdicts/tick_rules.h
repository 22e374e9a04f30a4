// The transfer rules of operators that look at one tick only, and what all rules are written with.
#pragma once

#include <vector>

#include "compiler/analysis/verdicts/facts.h"
#include "compiler/analysis/verdicts/summaries.h"

namespace hfc::rules {

// One output of one operator.
struct Subject {
  const Summaries& summaries;
  const Program& program;
  const Node& node;
  Edge output;
  const std::vector<EdgeFacts>& in;

  const EdgeTraits& traits() const { return summaries[output]; }
  const EdgeTraits& input_traits(size_t port) const { return summaries[node.inputs[port].from]; }
  Laws laws() const { return summaries.laws(output.node); }
  bool lags() const { return summaries.horizons().lags(output.node); }
  bool surely_ends(size_t port) const {
    return !summaries.horizons().may_never_come(
        summaries.horizons().of(node.inputs[port].from.node));
  }
  Horizon horizon() const { return summaries.horizons().of(output.node); }
  bool closure_is_injective(size_t index) const {
    return is_injective(program, program.functions[node.functions[index]]);
  }
  bool has_plain_key() const {
    const TypeId key = program.types.part(program[node.inputs[0].from].type, 0);
    return lattice_parts(program.types, key, Motion::Rises).fixed();
  }
  // Whether a value's atoms are still atoms of whatever it is merged into.
  bool has_stable_atoms() const {
    return program.types.kind(program[output].type) == TypeKind::SetUnion;
  }
  EdgeFacts common_input() const {
    EdgeFacts all = kEveryFact;
    for (const EdgeFacts& input : in) all = common(all, input);
    return all;
  }
};

constexpr Likeness when(bool holds, unsigned likeness) {
  return holds ? static_cast<Likeness>(likeness) : kUnlike;
}
// For an operator that makes nothing of lattices.
constexpr Likeness exact(unsigned likeness) { return when((likeness & kSet) != 0, likeness); }

constexpr Likeness deduplicated(Likeness input) {
  return input | when(has(input, kSet), kAsBags) | when(has(input, kFirsts), kSequence);
}

// Whether a fold with these laws gives the same for rows that are so alike.
constexpr bool decides(Laws laws, Likeness rows) {
  if (laws.commutative) return has(rows, laws.idempotent ? kSet : kBag);
  return has(rows, laws.idempotent ? kFirsts : kSequence);
}

EdgeFacts within_tick(const Subject& subject);

}  // namespace hfc::rules
