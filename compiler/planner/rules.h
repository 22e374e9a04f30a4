// Plans all nodes that are marked `in_rule`: a store of Tuples for each relation, and a step that
// derives those of each cycle, or each that is in none.
#pragma once

#include "compiler/planner/draft.h"

namespace hfc::planner {

void plan_rules(Draft& draft);

}  // namespace hfc::planner
