// The checks that need the whole graph.
#pragma once

#include "compiler/ir/program.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

// Checks a program as sema made it: illegal cycles, traps, and the verdicts' warnings and errors.
void check_graph(const Program& program, Diagnostics& diagnostics);

}  // namespace hfc
