// Which cycles have a meaning.
#pragma once

#include "compiler/analysis/graph.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

// Reports cycles through a port that needs its input complete, lattice cycles that are not
// monotone, impure closures in cycles, and operators that wait for their own end.
void check_cycles(const Program& program, const Graph& graph, Diagnostics& diagnostics);

}  // namespace hfc
