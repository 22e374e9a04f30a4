// Which nodes of a delivered graph can be run as rules, and are better run so. See find_rules.h.
#pragma once

#include "compiler/analysis/graph.h"

namespace hfc {

// What the rules that read an edge want of it. One edge may be wanted in both ways.
struct Wanted {
  bool this_tick = false;  // The items of this tick.
  bool lasting = false;    // What a Δ means; of plain items, all that have ever come.
};

struct RuleCandidates {
  NodeMap<bool> taken;
  // Whether a taken node has a taken join or cycle above it, or is one. The others only lead from a
  // given relation to the rules.
  NodeMap<bool> derived;
  NodeMap<Wanted> wanted;

  Wanted wanted_at(const Program& program, Port port) const;
};

inline bool computes(const Node& node) {
  return node.op == Op::Map || node.op == Op::FilterMap || node.op == Op::FlatMap;
}

RuleCandidates rule_candidates(const Program& program);

}  // namespace hfc
