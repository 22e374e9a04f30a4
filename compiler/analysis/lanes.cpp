#include "compiler/analysis/lanes.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>

#include "compiler/analysis/purity.h"

namespace hfc {
namespace {

bool passes_items_on(const Node& node) {
  return (info(node.op).has(kStateless) || node.op == Op::Persist || node.op == Op::Added) &&
         !node.outputs.empty();
}

std::optional<Lane> lane_from(NodeId source, const Program& program, const Graph& graph,
                              const Purity& purity, llvm::function_ref<bool(Port)> can_end) {
  Lane lane{{source}, {}};
  for (size_t next = 0; next < lane.passing.size(); ++next) {
    const NodeId id = lane.passing[next];
    for (uint32_t port = 0; port < program.nodes[id].outputs.size(); ++port) {
      if (program[Edge{id, port}].delivery == Delivery::Signed) return {};
      for (const Port reader : graph.readers({id, port})) {
        const Node& node = program.nodes[reader.node];
        // A lane runs ahead, over rows that an earlier error would have spared it.
        const Effects effects = purity.of(node);
        if (!effects.pure() || effects.may_not_end) return {};
        if (can_end(reader)) {
          lane.ends.push_back(reader);
        } else if (!passes_items_on(node) || graph.in_cycle(reader.node)) {
          return {};
        } else if (!llvm::is_contained(lane.passing, reader.node)) {
          lane.passing.push_back(reader.node);
        }
      }
    }
  }
  if (lane.ends.empty()) return {};
  return lane;
}

}  // namespace

std::vector<Lane> find_lanes(const Program& program, const Graph& graph,
                             llvm::function_ref<bool(Port)> can_end) {
  const Purity purity(program);
  std::vector<Lane> lanes;
  for (const NodeId id : program.nodes.ids()) {
    if (!reads_input(program.nodes[id].op)) continue;
    if (auto lane = lane_from(id, program, graph, purity, can_end))
      lanes.push_back(std::move(*lane));
  }
  return lanes;
}

}  // namespace hfc
