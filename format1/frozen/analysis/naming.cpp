#include "format1/frozen/analysis/naming.h"

#include <fmt/format.h>

#include <algorithm>

#include "format1/frozen/ir/printer.h"

namespace frozen {

std::string mention(const Program& program, const Node& node) {
  if (reads_input(node.op)) {
    return fmt::format("input `{}`", program.inputs[node.stream].name);
  }
  if (node.op == Op::DestSink) return fmt::format("output `{}`", program.outputs[node.stream].name);
  return fmt::format("{}()", info(node.op).name);
}

std::string port_label(const Node& node, size_t input) {
  const std::string_view name = info(node.op).input(input).name;
  return name.empty() ? "" : fmt::format("[{}]", name);
}

std::string output_label(const Program& program, Edge edge) {
  const Node& node = program.nodes[edge.node];
  if (node.op == Op::Partition) return fmt::format("[{}]", edge.port);
  const std::string_view name =
      node.op == Op::Demux
          ? std::string_view(program.types[program[node.inputs[0].from].type].labels[edge.port])
          : info(node.op).outputs[edge.port].name;
  return name.empty() ? "" : fmt::format("[{}]", name);
}

SourceRange written_at(const Node& node) { return node.flow_use.file ? node.flow_use : node.range; }

std::string title_of(const Program& program, const Node& node) {
  if (node.op == Op::SourceStream) return "input " + program.inputs[node.stream].name;
  if (node.op == Op::SourceBatch) return "batch " + program.inputs[node.stream].name;
  return node.op == Op::DestSink ? "output " + program.outputs[node.stream].name : node_title(node);
}

}  // namespace frozen
