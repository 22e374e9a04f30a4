#include "format1/frozen/passes/open_lattice_cycles.h"

#include <algorithm>
#include <map>

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/passes/edit.h"

namespace frozen {
namespace {

void open_cycle(Program& program, const Graph& graph, const Component& cycle) {
  std::map<NodeId, NodeId> copies;
  std::vector<NodeId> unwired;
  const auto settled = [&](Edge edge) {
    const auto [at, added] = copies.try_emplace(edge.node);
    if (added) {
      at->second = program.nodes.add(program.nodes[edge.node]);
      unwired.push_back(edge.node);
    }
    return Edge{at->second, edge.port};
  };

  for (const NodeId id : cycle.nodes) {
    for (uint32_t port = 0; port < program.nodes[id].outputs.size(); ++port) {
      for (const Port reader : graph.readers({id, port})) {
        if (graph.same_cycle(id, reader.node)) continue;
        const Edge copy = settled({id, port});
        program.nodes[reader.node].inputs[reader.index].from = copy;
      }
    }
  }
  while (!unwired.empty()) {
    const NodeId original = unwired.back();
    unwired.pop_back();
    for (size_t port = 0; port < program.nodes[original].inputs.size(); ++port) {
      Edge from = program.nodes[original].inputs[port].from;
      if (is_merge(program.nodes[original].op)) {
        from = {original, 0};
      } else if (std::ranges::count(cycle.nodes, from.node) != 0) {
        from = settled(from);
      }
      program.nodes[copies[original]].inputs[port].from = from;
    }
  }
  for (const NodeId id : cycle.nodes) {
    Op& op = program.nodes[id].op;
    if (is_merge(op)) op = op == Op::LatticeMerge ? Op::Grow : Op::GrowKeyed;
  }
}

}  // namespace

void open_lattice_cycles(Program& program) {
  // A timeline's cycle keeps each round's value apart, so it can take an outgrown one back.
  const auto needs_opening = [&](NodeId id) {
    return is_merge(program.nodes[id].op) && !program.nodes[id].outputs[0].time;
  };
  // Downstream cycles go last, so that their copies read what the earlier ones have rewired.
  const Graph graph(program);
  for (const Component& component : graph.components()) {
    if (component.is_cycle && std::ranges::any_of(component.nodes, needs_opening)) {
      open_cycle(program, graph, component);
    }
  }
  tidy(program);
}

}  // namespace frozen
