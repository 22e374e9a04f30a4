// Where it matters how many copies of a row there are.
#pragma once

#include "compiler/analysis/graph.h"

namespace hfc {

class Counting {
 public:
  Counting(const Program& program, const Graph& graph);

  // A sum or count that the duplicates in a node's output would reach, if there is one.
  NodeId after(NodeId node) const { return counters_[node]; }
  // The same for those that enter a port.
  NodeId after(Port port) const;

 private:
  const Program& program_;
  NodeMap<bool> counts_;
  NodeMap<NodeId> counters_;
};

}  // namespace hfc
