// Aggregates, and the operators that work on event time. All keep rows, never accumulators.
#pragma once

#include "compiler/interp/application.h"

namespace hfc::interp {

Value aggregate_rows(Evaluator& evaluator, const Aggregation& aggregation, const Items& rows);
// The value of the node's aggregate expression over `rows`, if it has one.
std::optional<Value> aggregate(const Application& step, const Items& rows);

Items rolling(const Application& step);
// [closed] and [late] of tumbling(), hopping() and sessions(). Memory::count is the late rows'.
std::vector<Items> windows(const Application& step);
Items align(const Application& step);
Items asof_join(const Application& step);

}  // namespace hfc::interp
