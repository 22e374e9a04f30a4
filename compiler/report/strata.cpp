#include "compiler/report/strata.h"

#include <algorithm>

#include "compiler/analysis/families.h"

namespace hfc {

namespace {

// Whether an operator must see all of this tick's items on a port before it can answer.
bool blocks_on(const Node& node, size_t port) {
  const bool item_by_item = node.outputs.empty() || node.op == Op::Added || is_running(node.op);
  if (node.inputs[port].negated) return true;
  return !item_by_item && !defers(node.op) && !info(node.op).input(port).monotone;
}

}  // namespace

NodeMap<size_t> number_strata(const Program& program, const Graph& graph) {
  NodeMap<size_t> strata(program.nodes.size());
  for (const Component& component : graph.components()) {
    size_t stratum = 0;
    for (const NodeId id : component.nodes) {
      const Node& node = program.nodes[id];
      for (size_t port = 0; port < node.inputs.size(); ++port) {
        const Edge from = node.inputs[port].from;
        if (!from || defers(node.op) || graph.same_cycle(id, from.node)) continue;
        stratum = std::max(stratum, strata[from.node] + (blocks_on(node, port) ? 1 : 0));
      }
    }
    for (const NodeId id : component.nodes) strata[id] = stratum;
  }
  return strata;
}

}  // namespace hfc
