// Reads the nodes that lead to a marked unique() as its rules. See passes/find_rules.h.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::planner {

// Where a relation's rows come from: a marked unique(), or an edge that it is given.
struct RelationSource {
  Edge edge;
  bool lasts;

  friend auto operator<=>(const RelationSource&, const RelationSource&) = default;
};

// Its atoms have no store yet, and a variable for every column of their edge.
struct ReadRule {
  plan::Rule rule;
  std::vector<RelationSource> sources;  // Of each atom.
  std::vector<NodeId> nodes;            // Its last join or only atom, and those after it.
};

std::vector<ReadRule> read_rules(const Program& program, NodeId unique);

inline bool is_derived_relation(const Node& node) { return node.in_rule && node.op == Op::Unique; }

// Calls visit(variable) for each place where a rule has one.
template <class RuleOrConst, class Visit>
void for_each_variable(RuleOrConst& rule, const Visit& visit) {
  const auto all = [&](auto& variables) { std::ranges::for_each(variables, visit); };
  for (auto& atom : rule.body) all(atom.variables);
  for (auto& call : rule.calls) all(call.arguments), all(call.results);
  all(rule.head);
}

}  // namespace hfc::planner
