#include "format1/frozen/passes/desugar.h"

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/passes/edit.h"

namespace frozen {
namespace {

void spell_out_lifetimes(Program& program, NodeId id) {
  const StaticMeans means = info(program.nodes[id].op).static_means;
  if (means == StaticMeans::Remember) return;
  for (uint32_t port = 0; port < program.nodes[id].inputs.size(); ++port) {
    const Lifetime written = std::exchange(program.nodes[id].inputs[port].lifetime, Lifetime::Tick);
    if (written == Lifetime::Static && means == StaticMeans::Persist) {
      insert_before(program, {id, port}, Op::Persist);
    }
  }
}

void move_inspect_aside(Program& program, NodeId id) {
  Node observer = program.nodes[id];
  observer.op = Op::ForEach;
  observer.outputs.clear();
  bypass(program.nodes[id]);
  program.nodes.add(std::move(observer));
}

void share_source(Program& program, NodeId id, std::vector<NodeId>& sources) {
  Node& node = program.nodes[id];
  NodeId& first = sources[node.stream];
  if (!first) {
    first = id;
    return;
  }
  node.inputs = {{{first, 0}}};
  bypass(node);
}

}  // namespace

void desugar(Program& program) {
  const Graph graph(program);
  std::vector<NodeId> sources(program.inputs.size());
  for (const NodeId id : program.nodes.ids()) {
    spell_out_lifetimes(program, id);
    Node& node = program.nodes[id];
    if (is_set_join(node.op)) {
      node.op = node.op == Op::Join ? Op::JoinMultiset : Op::CrossJoinMultiset;
      insert_before(program, {id, 0}, Op::Unique);
      insert_before(program, {id, 1}, Op::Unique);
    } else if (is_negation(node.op) && node.outputs[0].time) {
      insert_before(program, {id, 1}, Op::Unique);
    } else if (node.op == Op::Tumbling) {
      node.op = Op::Hopping;
      const FunctionId width = node.functions[0];
      node.functions.insert(node.functions.begin(), width);
    } else if (node.op == Op::DeltaToAtoms) {
      node.op = Op::Atoms;
      insert_before(program, {id, 0}, Op::Delta);
    } else if (node.op == Op::Inspect && graph.in_cycle(id) && !node.outputs[0].time) {
      move_inspect_aside(program, id);
    } else if (reads_input(node.op)) {
      share_source(program, id, sources);
    } else if (node.op == Op::Tee || (node.op == Op::Union && node.inputs.size() == 1)) {
      bypass(node);
    }
  }
  tidy(program);
}

}  // namespace frozen
