// Puts the operators' turns in order.
//
// Rows are pushed along paths as soon as they exist, so a turn only passes on what an operator
// still holds, once its feeders have had theirs. The sides of a join that are only looked up come
// as early as they can: until they are complete, the rows of the streaming side pile up in memory.
#pragma once

#include "compiler/planner/draft.h"

namespace hfc::planner {

std::vector<plan::Stratum> make_schedule(const Draft& draft);

}  // namespace hfc::planner
