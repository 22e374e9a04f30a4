// Strata, for showing: groups of operators that can run together, none waiting for another's end.
#pragma once

#include "compiler/analysis/graph.h"

namespace hfc {

// From 0. A node comes one stratum after whatever feeds a port on which it blocks.
NodeMap<size_t> number_strata(const Program& program, const Graph& graph);

}  // namespace hfc
