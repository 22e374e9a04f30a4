#include "format1/frozen/passes/edit.h"

namespace frozen {
namespace {

// What each bypassed node stands for. A loop of nothing but such nodes keeps one, as a union.
NodeMap<Edge> resolve_bypasses(Program& program) {
  NodeMap<Edge> targets(program.nodes.size());
  NodeMap<bool> visited(program.nodes.size());
  for (const NodeId start : program.nodes.ids()) {
    std::vector<NodeId> chain;
    Edge at = {start, 0};
    while (program.nodes[at.node].op == Op::Identity && !visited[at.node]) {
      visited[at.node] = true;
      chain.push_back(at.node);
      at = program.nodes[at.node].inputs[0].from;
    }
    if (targets[at.node]) at = targets[at.node];
    if (program.nodes[at.node].op == Op::Identity) program.nodes[at.node].op = Op::Union;
    for (const NodeId id : chain) {
      if (id != at.node) targets[id] = at;
    }
  }
  return targets;
}

}  // namespace

NodeId insert_before(Program& program, Port port, Op op) {
  const Node& reader = program.nodes[port.node];
  const Edge from = reader.inputs[port.index].from;
  const NodeId id = program.nodes.add({.op = op,
                                       .range = reader.range,
                                       .inputs = {{from}},
                                       .outputs = {program[from]},
                                       .name = reader.name,
                                       .flow_use = reader.flow_use,
                                       .part = reader.part});
  program.nodes[port.node].inputs[port.index].from = {id, 0};
  return id;
}

void bypass(Node& node) {
  node.op = Op::Identity;
  node.inputs = {{node.inputs[0].from}};
  node.functions.clear();
}

void tidy(Program& program) {
  const NodeMap<Edge> targets = resolve_bypasses(program);
  for (Node& node : program.nodes) {
    for (Input& input : node.inputs) {
      if (input.from && targets[input.from.node]) input.from = targets[input.from.node];
    }
  }
  const Graph graph(program);
  Store<Node> kept;
  NodeMap<NodeId> renumbered(program.nodes.size());
  for (const Component& component : graph.components()) {
    for (const NodeId id : component.nodes) {
      if (!targets[id]) renumbered[id] = kept.add(std::move(program.nodes[id]));
    }
  }
  for (Node& node : kept) {
    for (Input& input : node.inputs) {
      if (input.from) input.from.node = renumbered[input.from.node];
    }
  }
  program.nodes = std::move(kept);
}

}  // namespace frozen
