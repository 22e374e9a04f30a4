// From a graph whose deliveries are chosen to its plan.
#pragma once

#include "compiler/analysis/graph.h"
#include "compiler/plan/plan.h"

namespace hfc {

plan::Plan make_plan(const Program& program);

// One fragment of a program on a cluster.
struct Fragment {
  Store<Node> nodes;
  Id<Part> part = {};
  bool sharded = false;
  // Of each node: what it is in the whole program, and an identity that follows from all that feeds
  // it there. Without them, identities follow from the fragment alone.
  NodeMap<NodeId> originals = {};
  NodeMap<uint64_t> identities = {};
  NodeMap<bool> teamed = {};  // Whether its stores are split among the instances of the part.
};

// `program` gives the types and functions that the fragments use.
plan::Plan make_cluster_plan(const Program& program, const std::vector<Fragment>& fragments,
                             std::vector<plan::Channel> channels);

}  // namespace hfc
