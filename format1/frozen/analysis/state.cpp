#include "format1/frozen/analysis/state.h"

#include <fmt/core.h>

#include <algorithm>

#include "format1/frozen/analysis/families.h"

namespace frozen {

bool can_retract(const Node& reduction) {
  return reduction.aggregation &&
         std::ranges::none_of(reduction.aggregation->calls, [](const AggregateCall& call) {
           return call.kind == AggregateKind::First || call.kind == AggregateKind::Last ||
                  call.kind == AggregateKind::Collect;
         });
}

std::optional<uint32_t> first_tick_port(const Node& node) {
  const auto found = std::ranges::find(node.inputs, Lifetime::Tick, &Input::lifetime);
  if (found == node.inputs.end()) return std::nullopt;
  return found - node.inputs.begin();
}

}  // namespace frozen
