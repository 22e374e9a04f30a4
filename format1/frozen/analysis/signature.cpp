#include "format1/frozen/analysis/signature.h"

#include <algorithm>

namespace frozen {

bool waits_for_end(const Node& node) {
  if (node.op == Op::Timeline) return static_cast<bool>(node.inputs[1].from);
  return info(node.op).has(kWaitsForEnd);
}

bool waits_for_end(const Program& program) {
  return std::any_of(program.nodes.begin(), program.nodes.end(),
                     [](const Node& node) { return waits_for_end(node); });
}

}  // namespace frozen
