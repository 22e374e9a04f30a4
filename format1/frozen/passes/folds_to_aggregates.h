// Turns a fold whose step is understood into an aggregate, which can take deletions.
//
//   fold_keyed(|| (0, 100), |(n, low), x| (n + 1, low.min(x)))
//
// becomes
//
//   aggregate_keyed(|x| (count(), 100.min(min(x))))
//
// It applies to a pure fold or reduce that is, field by field, a sum, min, max, && or || of
// expressions of the item, and to a lattice merge over Max, Min and records of them.
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

// Rewrites the node in place if it can, and says whether it did. Adds no run-time error.
bool fold_to_aggregate(Program& program, NodeId node);

}  // namespace frozen
