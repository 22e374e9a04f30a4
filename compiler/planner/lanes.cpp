#include "compiler/planner/lanes.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/purity.h"

namespace hfc::planner {
namespace {

bool passes_items_on(const Node& node) {
  return family(node.op) == Family::Stateless || family(node.op) == Family::Persist;
}

bool ends_lane(const Draft& draft, Port port) {
  const plan::Path& path = draft.flow.paths[draft.port_paths[port.node][port.index]];
  if (!can_end_lane(draft.flow, path)) return false;
  const bool reduces = draft.flow.stores[path.queue].kind == plan::StoreKind::Groups;
  return !reduces || (family(draft.program.nodes[port.node].op) == Family::Reduction &&
                      !draft.graph.in_cycle(port.node));
}

std::optional<plan::Lane> lane_from(NodeId source, const Draft& draft, const Purity& purity) {
  const Program& program = draft.program;
  plan::Lane lane = {draft.turns[source].runs[0], {}};
  std::vector<NodeId> passing = {source};
  for (size_t next = 0; next < passing.size(); ++next) {
    const NodeId id = passing[next];
    if (program.nodes[id].outputs[0].delivery == Delivery::Signed) return {};
    for (const Port reader : draft.graph.readers_of(id)) {
      const Node& node = program.nodes[reader.node];
      // A lane runs ahead, over rows that an earlier error would have spared it.
      const Effects effects = purity.of(node);
      if (!effects.pure() || effects.may_not_end || node.in_rule) return {};
      if (ends_lane(draft, reader)) {
        lane.ends.push_back(draft.port_paths[reader.node][reader.index]);
      } else if (!passes_items_on(node) || draft.graph.in_cycle(reader.node)) {
        return {};
      } else if (!llvm::is_contained(passing, reader.node)) {
        passing.push_back(reader.node);
      }
    }
  }
  if (lane.ends.empty()) return {};
  return lane;
}

}  // namespace

std::vector<plan::Lane> find_lanes(const Draft& draft) {
  const Purity purity(draft.program);
  std::vector<plan::Lane> lanes;
  for (const NodeId id : draft.program.nodes.ids()) {
    if (!reads_input(draft.program.nodes[id].op)) continue;
    if (auto lane = lane_from(id, draft, purity)) lanes.push_back(std::move(*lane));
  }
  return lanes;
}

}  // namespace hfc::planner
