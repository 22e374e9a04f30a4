// Worklist iteration over the graph, for analyses whose facts move one way through a finite order.
#pragma once

#include <deque>

#include "format1/frozen/analysis/graph.h"

namespace frozen {

enum class Direction : uint8_t { Forward, Backward };

// Calls `update(node)` on every node, and again on the readers (Forward) or feeders (Backward) of
// each node for which it returns true, until it returns false everywhere.
template <class Update>
void iterate(const Program& program, const Graph& graph, Direction direction, Update update) {
  std::deque<NodeId> work;
  for (const Component& component : graph.components()) {
    for (const NodeId id : component.nodes) {
      direction == Direction::Forward ? work.push_back(id) : work.push_front(id);
    }
  }
  NodeMap<bool> queued(program.nodes.size(), true);
  const auto revisit = [&](NodeId id) {
    if (!id || queued[id]) return;
    queued[id] = true;
    work.push_back(id);
  };
  while (!work.empty()) {
    const NodeId id = work.front();
    work.pop_front();
    queued[id] = false;
    if (!update(id)) continue;
    if (direction == Direction::Forward) {
      for (const Port reader : graph.readers_of(id)) revisit(reader.node);
    } else {
      for (const Input& input : program.nodes[id].inputs) revisit(input.from.node);
    }
  }
}

// A forward analysis in which all outputs of a node get the same fact, `rule(node, facts)`. Facts
// start at `best` and only get worse, so cycles are solved optimistically.
template <class Fact, class Rule>
EdgeMap<Fact> solve_forward(const Program& program, const Graph& graph, Fact best, Rule rule) {
  EdgeMap<Fact> facts(program, best);
  iterate(program, graph, Direction::Forward, [&](NodeId id) {
    const size_t outputs = program.nodes[id].outputs.size();
    if (outputs == 0) return false;
    const Fact fact = rule(id, facts);
    if (!(fact < facts[{id, 0}])) return false;
    for (uint32_t port = 0; port < outputs; ++port) facts[{id, port}] = fact;
    return true;
  });
  return facts;
}

}  // namespace frozen
