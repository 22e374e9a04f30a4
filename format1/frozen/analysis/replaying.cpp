#include "format1/frozen/analysis/replaying.h"

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/fixpoint.h"

namespace frozen {
namespace {

Replaying replaying_output(NodeId id, const Node& node, const EdgeMap<Replaying>& edges) {
  const Op op = node.op;
  if (op == Op::Integrate || op == Op::Upsert || op == Op::PersistUntil) return {id, id};
  if (op == Op::Persist || op == Op::RepeatIter) return {id};
  if (op == Op::AsOf) return {edges[node.inputs[1].from].stored_by};
  const bool forgets = info(op).static_means == StaticMeans::Nothing && !defers(op);
  if (forgets || op == Op::Seal || (op == Op::Unique && remembers(node))) return {};

  Replaying all = {emits_on_empty(node) ? id : NodeId()};
  bool every_port = true;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Replaying input = persists(node, i) ? Replaying{id} : edges[node.inputs[i].from];
    if (!all.revoked_by) all.revoked_by = input.revoked_by;
    if (i == 1 && (is_negation(op) || op == Op::AsofJoin)) continue;
    if (!all.stored_by) all.stored_by = input.stored_by;
    every_port &= static_cast<bool>(input.stored_by);
  }
  const bool needs_every_port = is_join(op) || op == Op::Zip;
  return all.stored_by && (every_port || !needs_every_port) ? all : Replaying();
}

}  // namespace

bool emits_on_empty(const Node& node) {
  return node.op == Op::Fold || (node.op == Op::Aggregate && node.aggregation->emits_on_empty);
}

EdgeMap<Replaying> replaying_edges(const Program& program, const Graph& graph) {
  EdgeMap<Replaying> edges(program);
  iterate(program, graph, Direction::Forward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    const Replaying found = replaying_output(id, node, edges);
    bool changed = false;
    const auto learn = [&](NodeId& known, NodeId origin) {
      if (known || !origin) return;
      known = origin;
      changed = true;
    };
    for (uint32_t port = 0; port < node.outputs.size(); ++port) {
      learn(edges[{id, port}].stored_by, found.stored_by);
      learn(edges[{id, port}].revoked_by, found.revoked_by);
    }
    return changed;
  });
  return edges;
}

}  // namespace frozen
