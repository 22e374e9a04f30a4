// Finds the text columns of inputs that no step looks at and no store gets, so that no String is
// made of them.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::planner {

void find_unread_columns(const Program& declarations, plan::Dataflow& flow);

}  // namespace hfc::planner
