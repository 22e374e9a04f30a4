// Runs a plan without a C++ build: the same steps on the runtime's own stores, over the
// interpreter's values. It is for inputs that are too small to be worth a build. It has one worker,
// saves nothing, and an aggregate keeps the rows of its group.
#pragma once

#include "compiler/plan/plan.h"
#include "hf/host/flow.h"

namespace hfc {

// Not one with a timeline, a cycle that can delete, or an `extern` function.
bool can_interpret(const plan::Plan& plan);

// Thrown from the first tick, before it has written to any output.
struct OutOfSteps {};

// `plan` must outlive the result. A step counts once for each row that comes to it.
hf::Definition interpret(const plan::Plan& plan, uint64_t most_steps_in_first_tick = UINT64_MAX);

}  // namespace hfc
