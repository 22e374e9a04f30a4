#include "compiler/simulate/nodes/split_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compiler/analysis/replaying.h"
#include "compiler/ir/checks.h"

namespace hfc::simulation {
namespace {

// Keeps the nodes of one side, and the outputs that they write. `stand_ins` replace the edges that
// come from the other.
void keep_side(Program& program, const NodeMap<bool>& is_kept,
               const std::map<Edge, Node>& stand_ins) {
  Store<Node> nodes;
  NodeMap<NodeId> new_ids(program.nodes.size());
  for (const NodeId id : program.nodes.ids()) {
    if (is_kept[id]) new_ids[id] = nodes.add(program.nodes[id]);
  }
  std::map<Edge, Edge> replaced;
  for (const auto& [edge, node] : stand_ins) replaced[edge] = {nodes.add(node)};
  std::vector<OutputStream> outputs;
  for (Node& node : nodes) {
    node.part = {};
    for (Input& input : node.inputs) {
      if (input.from)
        input.from = is_kept[input.from.node] ? Edge{new_ids[input.from.node], input.from.port}
                                              : replaced.at(input.from);
    }
    if (node.op != Op::DestSink) continue;
    outputs.push_back(program.outputs[node.stream]);
    node.stream = outputs.size() - 1;
  }
  program.nodes = std::move(nodes);
  program.outputs = std::move(outputs);
  program.parts = {};
}

}  // namespace

SplitChecks split_checks(const Program& program) {
  const Id<Part> part = check_part(program);
  const Graph graph(program);
  const EdgeMap<Replaying> replaying = replaying_edges(program, graph);
  const auto is_state = [&](Edge edge) { return static_cast<bool>(replaying[edge].stored_by); };
  NodeMap<bool> is_check(program.nodes.size()), is_own(program.nodes.size());
  // Outputs belong to no part, so those of the checks are known by what feeds them.
  for (const Component& component : graph.components()) {
    for (const NodeId id : component.nodes) {
      const Node& node = program.nodes[id];
      is_check[id] =
          (part && node.part == part) || std::ranges::any_of(node.inputs, [&](const Input& input) {
            return input.from && is_check[input.from.node];
          });
      is_own[id] = !is_check[id];
    }
  }

  SplitChecks split = {program, program};
  split.checks.inputs.clear();
  std::map<Edge, Node> sources;
  std::vector<Edge> probed;
  for (const NodeId id : program.nodes.ids()) {
    for (const Input& input : is_check[id] ? program.nodes[id].inputs : std::vector<Input>()) {
      if (!input.from || is_check[input.from.node] || sources.contains(input.from)) continue;
      const SourceRange range = program.nodes[input.from.node].range;
      const TypeId type = program[input.from].type;
      sources[input.from] = {.op = Op::SourceStream,
                             .range = range,
                             .outputs = {{type}},
                             .stream = static_cast<uint32_t>(probed.size())};
      split.checks.inputs.push_back({fmt::format("_probe_{}", probed.size()), type, range});
      split.probe_is_state.push_back(is_state(input.from));
      probed.push_back(input.from);
    }
  }
  for (const NodeId id : program.nodes.ids()) {
    if (is_check[id] && program.nodes[id].op == Op::DestSink)
      split.claim_is_state.push_back(is_state(program.nodes[id].inputs[0].from));
  }
  keep_side(split.checks, is_check, sources);

  for (size_t i = 0; i < probed.size(); ++i) {
    const InputStream& probe = split.checks.inputs[i];
    split.node.nodes.add({.op = Op::DestSink,
                          .range = probe.range,
                          .inputs = {{probed[i]}},
                          .stream = static_cast<uint32_t>(split.node.outputs.size())});
    split.node.outputs.push_back({probe.name, probe.type, probe.range});
    is_own.add(true);
  }
  keep_side(split.node, is_own, {});
  split.first_probe = split.node.outputs.size() - probed.size();
  return split;
}

}  // namespace hfc::simulation
