// Which properties of the items that reach a port, such as their order or their number of copies,
// can affect an output. The optimiser is free to change the others.
#pragma once

#include "compiler/analysis/graph.h"
#include "compiler/analysis/purity.h"

namespace hfc {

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

}  // namespace hfc
