// A dataflow while it is being planned.
//
// At first every edge and every port of the graph has a path. An edge's sends its rows to the ports
// that read it, and each operator fills in those of its own ports. inline_paths.h then joins them
// up.
#pragma once

#include <set>
#include <string>

#include "compiler/plan/plan.h"
#include "compiler/planner/choices.h"

namespace hfc::planner {

// What an operator adds to the schedule.
struct Turn {
  // Once all ports but its streaming one are complete.
  std::vector<plan::PathId> builds;
  std::vector<plan::PathId> opens;
  // Once all ports are complete; in a cycle, in each round.
  std::vector<plan::PathId> runs;
  // After those, for deletions and then for insertions; in a cycle, before each phase.
  std::vector<plan::PathId> releases;
};

// Makes identifiers that differ from each other.
class Names {
 public:
  std::string take(const std::string& wanted);

 private:
  std::set<std::string> taken_;
};

struct Draft {
  // `program` has the nodes. New types go to the plan's declarations.
  Draft(const Program& program, plan::Plan& plan, NodeMap<uint64_t> given_identities);

  plan::PathId add_path(NodeId owner, std::string_view role, TypeId row = {},
                        plan::Weight weight = {});
  std::string name_for(NodeId owner, std::string_view role) const;

  const Program& program;
  plan::Plan& plan;
  const Graph graph;
  const NodeMap<uint64_t> identities;
  const Choices choices;
  plan::Dataflow flow;
  EdgeMap<plan::PathId> edge_paths;
  NodeMap<std::vector<plan::PathId>> port_paths;
  NodeMap<std::vector<plan::StoreId>> stores;
  NodeMap<plan::EndpointId> endpoints;
  NodeMap<Turn> turns;
  Names store_names, path_names;
};

inline plan::OriginId origin_of(NodeId id) { return plan::OriginId(id.index); }

inline plan::Weight weight_of(const Output& edge) {
  if (edge.delivery != Delivery::Signed) return {};
  return {true, edge.ranked, edge.time};
}

}  // namespace hfc::planner
