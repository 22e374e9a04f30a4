// Which inputs can be taken a stretch at a time, on the threads that parse them.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/analysis/graph.h"

namespace hfc {

// Every path from the source leads through pure, stateless operators to one of the ends.
struct Lane {
  std::vector<NodeId> passing;  // The source, and then the stateless operators.
  std::vector<Port> ends;
};

// `can_end` says whether a port can take over what a copy of its operator was given.
std::vector<Lane> find_lanes(const Program& program, const Graph& graph,
                             llvm::function_ref<bool(Port)> can_end);

}  // namespace hfc
