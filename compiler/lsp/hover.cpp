// What an operator or a stream's name gives: each edge's type, delivery and verdict.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/analysis/verdicts/properties.h"
#include "compiler/ir/printer.h"
#include "compiler/lsp/document.h"
#include "compiler/passes/pipeline.h"

namespace hfc::lsp {
namespace {

// A flow's body has a node for each use.
constexpr size_t kMaxHoveredNodes = 6;

bool same_origin(const Node& a, const Node& b) {
  return a.range == b.range && a.flow_use == b.flow_use;
}

// What the passes add for the sake of an edge's reader.
bool only_converts(Op op) { return op == Op::Replay || op == Op::Diff || op == Op::Weigh; }

std::string explained(Delivery delivery) {
  constexpr std::array kMeanings = {"the whole multiset, in each tick",
                                    "what was added since the last tick",
                                    "insertions and deletions", "the growth of a lattice value"};
  return fmt::format("{} ({})", delivery_name(delivery),
                     kMeanings.at(static_cast<size_t>(delivery)));
}

// What the passes made of an edge. They drop a node that passes its items on as they are, so the
// search goes on upstream of those.
std::string delivery_of(const Program& written, const Program& optimized, Edge edge) {
  for (size_t hops = 0; hops < written.nodes.size(); ++hops) {
    const Node& node = written.nodes[edge.node];
    const Node* found = nullptr;
    for (const Node& made : optimized.nodes) {
      const bool fits = same_origin(made, node) && edge.port < made.outputs.size() &&
                        made.outputs[edge.port].type == written[edge].type &&
                        !only_converts(made.op);
      if (fits && (found == nullptr || found->written.value_or(found->op) != node.op))
        found = &made;
    }
    if (found != nullptr) return explained(found->outputs[edge.port].delivery);
    if (node.op != Op::Identity && node.op != Op::Tee &&
        (node.op != Op::Union || node.inputs.size() != 1))
      break;
    edge = node.inputs[0].from;
  }
  return "none of its own: the optimiser merges this operator into a neighbour";
}

std::string port_name(const Program& program, const Node& node, uint32_t port) {
  if (node.op == Op::Demux) return program.types[program[node.inputs[0].from].type].labels[port];
  return node.op == Op::Partition ? std::to_string(port)
                                  : std::string(info(node.op).outputs[port].name);
}

}  // namespace

std::vector<NodeId> Document::nodes_at(SourceRange place) const {
  const SourceRange defined = definition(place).value_or(place);
  std::vector<NodeId> here;
  std::vector<NodeId> named;
  for (const NodeId id : program_.nodes.ids()) {
    const Node& node = program_.nodes[id];
    if (covers(node.range, place)) here.push_back(id);
    const bool sink = node.op == Op::DestSink;
    if (sink || reads_input(node.op)) {
      const SourceRange declared =
          sink ? program_.outputs[node.stream].range : program_.inputs[node.stream].range;
      if (named.empty() && covers(declared, defined)) named.push_back(id);
    }
  }
  std::vector<NodeId> given;
  for (const StreamName& name : index_.streams) {
    if (covers(name.range, place)) given.push_back(name.node);
    if (covers(name.range, defined)) named.push_back(name.node);
  }
  return !given.empty() ? given : !here.empty() ? here : named;
}

std::string Document::hover(SourceRange place) {
  if (!typed_) return "";
  for (const ColumnName& column : index_.columns) {
    if (covers(column.range, place)) return fmt::format("`{}: {}`\n", column.name, column.type);
  }
  std::vector<NodeId> nodes = nodes_at(place);
  if (nodes.empty()) return "";
  nodes.resize(std::min(nodes.size(), kMaxHoveredNodes));
  // Verdicts and deliveries are only defined for a graph that passed every check.
  const bool legal = !diagnostics_.has_errors();
  std::optional<Properties> properties;
  if (legal) properties.emplace(program_);
  if (legal && !optimized_) {
    optimized_ = program_;
    for (const Pass& pass : pipeline(true)) pass.run(*optimized_);
  }

  const OpInfo& entry = info(program_.nodes[nodes.front()].op);
  const bool is_port = entry.op == Op::Identity && program_.nodes[nodes.front()].flow_use.file;
  std::string text = is_port ? "" : fmt::format("`{}`: {}\n", usage_of(entry), entry.summary);
  for (const NodeId id : nodes) {
    const Node& node = program_.nodes[id];
    const auto describe = [&](Edge edge, const std::string& port) {
      const Output& output = program_[edge];
      text += fmt::format("\n{}`{}`", port.empty() ? "" : "[" + port + "] ",
                          program_.types.spell(output.type));
      if (output.time) text += fmt::format(" at times `{}`", program_.types.spell(output.time));
      text += "\n";
      if (!properties || !optimized_) return;
      text += fmt::format(
          "- delivery: {}\n- verdict: {}\n", delivery_of(program_, *optimized_, edge),
          verdict_name(is_judged(node.op) ? properties->verdict(id) : properties->verdict(edge)));
    };
    if (node.outputs.empty() && !node.inputs.empty()) describe(node.inputs[0].from, "");
    for (uint32_t port = 0; port < node.outputs.size(); ++port)
      describe({id, port}, port_name(program_, node, port));
  }
  return text;
}

}  // namespace hfc::lsp
