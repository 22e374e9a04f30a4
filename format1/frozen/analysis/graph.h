// The shape of a program's graph: who reads each edge, its cycles, and an order to run it in.
#pragma once

#include <vector>

#include "format1/frozen/ir/program.h"

namespace frozen {

// One input of a node.
struct Port {
  NodeId node;
  uint32_t index = 0;

  friend auto operator<=>(Port, Port) = default;
};

template <class T>
using NodeMap = Store<T, Node>;

// A value for each edge.
template <class T>
class EdgeMap {
 public:
  explicit EdgeMap(const Program& program, const T& value = T()) {
    for (const Node& node : program.nodes) values_.add(std::vector<T>(node.outputs.size(), value));
  }
  decltype(auto) operator[](Edge edge) { return values_[edge.node][edge.port]; }
  decltype(auto) operator[](Edge edge) const { return values_[edge.node][edge.port]; }

 private:
  NodeMap<std::vector<T>> values_;
};

constexpr bool defers(Op op) { return op == Op::DeferTick || op == Op::DeferTickLazy; }

// Nodes that depend on each other within a tick, or a single node that is on no such cycle.
struct Component {
  std::vector<NodeId> nodes;  // Each after its feeders, as far as a cycle allows.
  bool is_cycle = false;
};

// Describes the program as it was when the Graph was made.
class Graph {
 public:
  // Items wait for the next tick in a defer_tick(), so the edge into one makes no dependency.
  explicit Graph(const Program& program);
  // The edges into the nodes marked in `cut` make no dependency, and all others do.
  Graph(const Program& program, const NodeMap<bool>& cut);

  const std::vector<Port>& readers(Edge edge) const { return readers_[edge]; }
  // Those of all its outputs.
  const std::vector<Port>& readers_of(NodeId node) const { return node_readers_[node]; }

  // Each comes after those that feed it.
  const std::vector<Component>& components() const { return components_; }
  size_t component_index(NodeId node) const { return component_of_[node]; }
  bool in_cycle(NodeId node) const { return components_[component_of_[node]].is_cycle; }
  bool same_cycle(NodeId a, NodeId b) const {
    return in_cycle(a) && component_of_[a] == component_of_[b];
  }

 private:
  EdgeMap<std::vector<Port>> readers_;
  NodeMap<std::vector<Port>> node_readers_;
  std::vector<Component> components_;
  NodeMap<size_t> component_of_;
};

// The graph in which defer_tick() is an ordinary edge, so that its cycles span ticks.
inline Graph graph_across_ticks(const Program& program) {
  return {program, NodeMap<bool>(program.nodes.size())};
}

// Every node from which items can reach `edge`, through defer_tick() too, in order of ID.
std::vector<NodeId> upstream(const Program& program, Edge edge);

}  // namespace frozen
