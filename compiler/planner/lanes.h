// Which inputs can be taken a stretch at a time, on the threads that parse them: those from which
// every way leads through pure, stateless operators to a store that can take over a thread's share.
#pragma once

#include "compiler/planner/draft.h"

namespace hfc::planner {

std::vector<plan::Lane> find_lanes(const Draft& draft);

}  // namespace hfc::planner
