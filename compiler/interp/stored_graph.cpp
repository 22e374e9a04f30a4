#include "compiler/interp/stored_graph.h"

#include <fmt/core.h>

#include "compiler/ir/printer.h"

namespace hfc {

std::string print_interpreted_plan(const InterpretedPlan& plan) {
  std::string text = print_ir(plan.program);
  for (const NodeIdentity& each : plan.identities.nodes)
    text += fmt::format("{}{} {}", kStoreLine, each.node.index, each.identity);
  return text;
}

}  // namespace hfc
