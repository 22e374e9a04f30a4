// Warnings for programs that are legal but rarely mean what their author meant.
#pragma once

#include "compiler/analysis/graph.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

void warn_of_traps(const Program& program, const Graph& graph, Diagnostics& diagnostics);

}  // namespace hfc
