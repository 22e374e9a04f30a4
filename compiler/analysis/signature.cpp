#include "compiler/analysis/signature.h"

#include <algorithm>

namespace hfc {

bool waits_for_end(const Node& node) {
  if (node.op == Op::Timeline) return static_cast<bool>(node.inputs[1].from);
  return info(node.op).has(kWaitsForEnd);
}

bool waits_for_end(const Program& program) {
  return std::any_of(program.nodes.begin(), program.nodes.end(),
                     [](const Node& node) { return waits_for_end(node); });
}

bool is_batch_input(const Program& program, size_t input) {
  return std::any_of(program.nodes.begin(), program.nodes.end(), [&](const Node& node) {
    return node.op == Op::SourceBatch && node.stream == input;
  });
}

}  // namespace hfc
