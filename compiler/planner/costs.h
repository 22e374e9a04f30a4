// What one change costs in a step, beside the rows that come out of it.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::planner {

plan::Cost cost_of(const Types& types, const plan::Dataflow& flow, const plan::Step& step);

}  // namespace hfc::planner
