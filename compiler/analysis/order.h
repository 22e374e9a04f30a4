// The order that the language promises for the items of one tick, on each edge.
#pragma once

#include "compiler/analysis/graph.h"

namespace hfc {

// From the weakest promise to the strongest.
enum class Order : uint8_t {
  None,
  Partial,  // Only between groups: earlier ticks first in a persist(), deletions first in
            // changes().
  Total,
  Single,  // At most one item.
};

EdgeMap<Order> promised_order(const Program& program, const Graph& graph);

}  // namespace hfc
