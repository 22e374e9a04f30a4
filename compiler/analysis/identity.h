// Names for the nodes of a graph, by which a checkpoint finds their state again. They depend
// neither on the order of the source's lines nor on the names of variables, functions and
// pipelines.
#pragma once

#include <string>
#include <vector>

#include "compiler/analysis/graph.h"
#include "compiler/support/hasher.h"

namespace hfc {

struct NodeIdentity {
  NodeId node;
  std::string identity;  // A hash of the node and of all that feeds it.
};

struct Identities {
  // Nodes of one identity are in an order that follows what they feed.
  std::vector<NodeIdentity> nodes;
  std::string whole;
};

// `marks`, unless it is empty, has one more thing to tell each node by.
Identities identify(const Program& program, const NodeMap<uint64_t>& marks = {});

}  // namespace hfc
