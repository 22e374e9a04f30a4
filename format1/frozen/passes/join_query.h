// A tree of binary joins, with the maps and filters between them, as one conjunctive query: which
// relations it reads, and which parts of their rows must be equal.
#pragma once

#include "format1/frozen/passes/join_chains.h"

namespace frozen {

// As many as hf::Matcher takes. A Term tells apart twice as many parameters.
inline constexpr size_t kMaxQuerySize = 16;

// In its terms, parameter i is a row of relation i.
struct JoinQuery {
  // Terms that must be equal: for each relation one over its row, or none.
  using Variable = std::vector<TermId>;

  std::vector<Port> relations;
  std::vector<TermId> rows;
  std::vector<Variable> variables;  // Each is in two relations or more.
  Passage result;                   // What the last join gives for rows that match.
  // Harmless conditions without which a match is of no use: some of the result's, and others that
  // come after the last join.
  std::vector<TermId> tests;
  std::vector<NodeId> inner;  // The joins and steps that are covered, but for the last join.
  bool makes_set = false;     // A unique() before the last join must move behind it.
};

// Bit i is set if relation i has the variable.
uint32_t relations_of(const JoinQuery::Variable& variable);

// The query that ends in `join`, if there a row must match several relations at once. Then no order
// of binary joins is safe from a large intermediate result.
std::optional<JoinQuery> entangled_query(const JoinChains& chains, Terms& terms, NodeId join);

}  // namespace frozen
