// Moves a seal() up past operators that would otherwise work in every tick for a result that is
// wanted only in the last.
//
//   seal (map (sort %1))   ⇒  map (sort (seal %1))
//   seal (map (fold %1))   ⇒  map (seal (fold %1))
//
// It passes only pure operators that nobody else reads, and only to get above a sort or to reach
// a reduction, whose accumulators are then read once, in place. A fold of no items is still an
// item, so a seal that passes one leaves a copy behind.
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

void hoist_seals(Program& program);

}  // namespace frozen
