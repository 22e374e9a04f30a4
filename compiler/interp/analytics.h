// Aggregates, and the operators that work on event time. All keep rows, never accumulators.
#pragma once

#include "compiler/interp/step.h"

namespace hfc::interp {

// The value of the node's aggregate expression over `rows`, if it has one.
std::optional<Value> aggregate(const Step& step, const Items& rows);

Items rolling(const Step& step);
// [closed] and [late] of tumbling(), hopping() and sessions(). Memory::count is the late rows'.
std::vector<Items> windows(const Step& step);
Items align(const Step& step);
Items asof_join(const Step& step);

}  // namespace hfc::interp
