// The order in which the interpreter runs a program's components, and its timeline regions.
#pragma once

#include <vector>

#include "compiler/analysis/graph.h"

namespace hfc::interp {

// Whether the node reads an edge of a timeline region.
bool reads_timeline(const Program& program, const Node& node);

class Schedule {
 public:
  explicit Schedule(const Program& program);

  const Graph& graph() const { return graph_; }
  // Each component after its feeders. One that waits for the end also comes after the feeders of
  // every defer_tick() upstream, since it must know whether that holds items.
  const std::vector<const Component*>& order() const { return order_; }

  // For a node that waits for the end: the sources and defer_tick()s upstream of an input.
  const std::vector<NodeId>& origins(NodeId node, size_t port) const {
    return origins_[node][port];
  }

  // What must be evaluated for a node in which a timeline region ends: its changes(), or any other
  // that nothing reads.
  struct Region {
    std::vector<const Component*> components;  // Between the timeline()s and the end.
    std::vector<NodeId> feeders;               // The timeline()s upstream.
    std::vector<NodeId> timelines;             // Those and all others in the region.
  };
  const Region& region(NodeId end) const { return regions_[end]; }
  bool ends_region(NodeId node) const { return !regions_[node].feeders.empty(); }

 private:
  void find_origins(NodeId id);
  void find_region(NodeId end);
  void place(size_t component);
  void place_upstream(NodeId node);

  enum class State : uint8_t { Waiting, BeingPlaced, Placed };

  const Program& program_;
  Graph graph_;
  NodeMap<std::vector<std::vector<NodeId>>> origins_;
  NodeMap<Region> regions_;
  std::vector<State> states_;
  std::vector<const Component*> order_;
};

}  // namespace hfc::interp
