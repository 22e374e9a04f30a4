// What the rest of the program can tell about the items that reach a port. Whatever it cannot
// tell, the optimiser is free to change.
#pragma once

#include "format1/frozen/analysis/graph.h"
#include "format1/frozen/analysis/purity.h"

namespace frozen {

struct Demand {
  bool order = false;    // The order of a tick's items.
  bool counts = false;   // How often an item comes in a tick.
  bool repeats = false;  // Whether an item of an earlier tick is there in this one.
  bool values = false;   // Each lattice value, and not only the merge of them all.
  bool changes = false;  // Some reader gains from a Δ; the others need the whole multiset anyway.

  friend bool operator==(Demand, Demand) = default;
};

// For a desugared program, as it was when this was made.
class Demands {
 public:
  Demands(const Program& program, const Graph& graph, const Purity& purity);

  Demand of(Port port) const { return ports_[port.node][port.index]; }
  Demand of(Edge edge) const;    // Of all its readers together.
  Demand of(NodeId node) const;  // Of the readers of all its outputs.

 private:
  const Graph& graph_;
  NodeMap<std::vector<Demand>> ports_;
};

}  // namespace frozen
