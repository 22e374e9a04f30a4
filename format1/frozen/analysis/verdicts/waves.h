// A window closes for all keys at once, so its results for one start time all come in one tick.
// An operator that groups by that time therefore sees each group whole, however ticks are cut.
#pragma once

#include "format1/frozen/analysis/graph.h"

namespace frozen {

// The keyed folds, joins, negations and unique()s of which that is true.
NodeMap<bool> sees_whole_groups(const Program& program, const Graph& graph);

}  // namespace frozen
