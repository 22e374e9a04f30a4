#include "compiler/analysis/replaying.h"

#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/purity.h"

namespace hfc {
namespace {

Replaying replaying_output(const Program& program, NodeId id, const EdgeMap<Replaying>& edges) {
  const Node& node = program.nodes[id];
  const Op op = node.op;
  if (op == Op::Integrate || op == Op::Upsert || op == Op::PersistUntil) return {id, id};
  if (op == Op::Persist || op == Op::RepeatIter) return {id};
  if (op == Op::AsOf) return {edges[node.inputs[1].from].stored_by};
  const bool forgets = info(op).static_means == StaticMeans::Nothing && !defers(op);
  if (forgets || op == Op::Seal || (op == Op::Unique && remembers(node))) return {};
  // Such as timeout(): it is fed an item in every tick, and gives what the time has brought.
  if (op == Op::Scan && remembers(node) && reachable_effects(program, node).varies()) return {};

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

bool unites_sets(const Program& program, const Node& node) {
  if (!is_merge(node.op)) return false;
  const TypeId item = node.outputs[0].type;
  return program.types.kind(is_keyed(node.op) ? program.types.part(item, 1) : item) ==
         TypeKind::SetUnion;
}

EdgeMap<Replaying> replaying_edges(const Program& program, const Graph& graph) {
  EdgeMap<Replaying> edges(program);
  iterate(program, graph, Direction::Forward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    const Replaying found = replaying_output(program, id, edges);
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

}  // namespace hfc
