#include "compiler/analysis/naming.h"

#include <fmt/format.h>

#include <algorithm>

namespace hfc {

std::string mention(const Program& program, const Node& node) {
  if (node.op == Op::SourceStream || node.op == Op::SourceBatch) {
    return fmt::format("input `{}`", program.inputs[node.stream].name);
  }
  if (node.op == Op::DestSink) return fmt::format("output `{}`", program.outputs[node.stream].name);
  return fmt::format("{}()", info(node.op).name);
}

std::string port_label(const Node& node, size_t input) {
  const std::string_view name = info(node.op).input(input).name;
  return name.empty() ? "" : fmt::format("[{}]", name);
}

SourceRange written_at(const Node& node) { return node.flow_use.file ? node.flow_use : node.range; }

bool allows(const Node& node, std::string_view warning) {
  return std::ranges::count(node.allowed, warning) != 0;
}

}  // namespace hfc
