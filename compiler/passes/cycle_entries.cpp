#include "compiler/passes/cycle_entries.h"

#include <map>

#include "compiler/analysis/columns.h"

namespace hfc {
namespace {

bool serves_only(const Program& program, const Graph& graph, const Purity& purity, NodeId member,
                 Port exit) {
  for (const NodeId id : graph.components()[graph.component_index(member)].nodes) {
    const Node& node = program.nodes[id];
    const bool keeps_items = remembers(node) && node.outputs[0].delivery == Delivery::Items;
    if (node.op == Op::Persist || keeps_items || node.part != program.nodes[exit.node].part ||
        !can_spare_rows(program, purity, node)) {
      return false;
    }
    for (const Port reader : graph.readers_of(id)) {
      if (reader != exit && !graph.same_cycle(id, reader.node)) return false;
    }
  }
  return true;
}

}  // namespace

bool can_spare_rows(const Program& program, const Purity& purity, const Node& node) {
  return purity.of(node).pure() && !may_panic(program, node);
}

std::vector<PortColumns> cycle_entries(const Program& program, const Graph& graph,
                                       const Purity& purity, const PortColumns& exit) {
  const NodeId last = program.nodes[exit.port.node].inputs[exit.port.index].from.node;
  if (!serves_only(program, graph, purity, last, exit.port)) return {};
  std::map<NodeId, Columns> carried = {{last, exit.columns}};
  std::vector<PortColumns> entries;
  for (std::vector<NodeId> work = {last}; !work.empty();) {
    const NodeId id = work.back();
    work.pop_back();
    const Node& node = program.nodes[id];
    for (uint32_t port = 0; port < node.inputs.size(); ++port) {
      const NodeId feeder = node.inputs[port].from.node;
      const bool enters = !graph.same_cycle(id, feeder);
      // A join only extends the cycle's own rows.
      if (enters && node.join) continue;
      const std::optional<Columns> columns = source_columns(program, node, port, carried[id]);
      if (!columns) return {};
      if (enters) {
        entries.push_back({{id, port}, *columns});
      } else if (const auto [known, added] = carried.emplace(feeder, *columns); added) {
        work.push_back(feeder);
      } else if (known->second != *columns) {
        return {};
      }
    }
  }
  return entries;
}

}  // namespace hfc
