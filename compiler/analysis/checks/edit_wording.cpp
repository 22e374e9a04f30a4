#include "compiler/analysis/checks/edit_wording.h"

#include <fmt/format.h>

#include "compiler/analysis/naming.h"
#include "compiler/support/source_text.h"

namespace hfc {
namespace {

bool goes_by_its_flow(const Node& node) {
  return node.flow_use.file && (is_in_library(node) || node.range == node.flow_use);
}

}  // namespace

bool is_in_library(const Node& node) {
  return node.flow_use.file && node.range.file != node.flow_use.file;
}

bool is_flow_input(const Program& program, const Node& node) {
  return node.flow_use.file && node.range == node.flow_use &&
         program.nodes[node.inputs[0].from.node].flow_use != node.flow_use;
}

std::string where(const Program& program, const Node& node) {
  if (!goes_by_its_flow(node))
    return fmt::format("{} at line {}", mention(program, node), node.range.line);
  return fmt::format("{}() at line {}", text_at(program.sources, node.flow_use),
                     node.flow_use.line);
}

std::string where(const Program& program, Port port) {
  const Node& node = program.nodes[port.node];
  if (!info(node.op).has(kManyInputs) && !goes_by_its_flow(node))
    return fmt::format("before {}{}", port_label(node, port.index), where(program, node));
  const Node& feeder = program.nodes[node.inputs[port.index].from.node];
  return fmt::format("between {} and {}", where(program, feeder), where(program, node));
}

std::string write_lifetimes(const Program& program, const Node& node,
                            const std::vector<Lifetime>& lifetimes) {
  std::vector<std::string_view> names;
  for (const Lifetime lifetime : lifetimes)
    names.emplace_back(lifetime == Lifetime::Static ? "'static" : "'tick");
  const SourceRange at = goes_by_its_flow(node) ? node.flow_use : node.range;
  const std::string written = text_at(program.sources, at);
  return fmt::format("write {}::<{}> at line {}", written.empty() ? info(node.op).name : written,
                     fmt::join(names, ", "), at.line);
}

std::vector<NodeId> flow_inputs(const Program& program, const Node& inside) {
  std::vector<NodeId> ports;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (node.flow_use == inside.flow_use && is_flow_input(program, node)) ports.push_back(id);
  }
  return ports;
}

}  // namespace hfc
