// The order that the language promises for the items of one tick, on each edge.
#pragma once

#include "format1/frozen/analysis/graph.h"

namespace frozen {

// From the weakest promise to the strongest.
enum class Order : uint8_t {
  None,
  Partial,  // Only between groups: earlier ticks first in a persist(), deletions first in
            // changes().
  Total,
  Single,  // At most one item.
};

EdgeMap<Order> promised_order(const Program& program, const Graph& graph);

}  // namespace frozen
