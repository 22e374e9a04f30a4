// Which edges never hold the same item twice.
#pragma once

#include "format1/frozen/analysis/graph.h"

namespace frozen {

enum class Exclusive : uint8_t {
  No,
  InTick,  // No item twice in one tick.
  Ever,    // Nor in two ticks.
};

// For a program as written, or one whose deliveries are chosen.
EdgeMap<Exclusive> exclusive_edges(const Program& program, const Graph& graph);

// Whether a one-parameter function is proved to give different results for different items.
bool is_injective(const Program& program, const Function& function);

}  // namespace frozen
