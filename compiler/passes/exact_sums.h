// Makes the order of arrival leave no trace in a float sum that is examined: compared, used as a
// key, or cast. The verdicts take float `+` and `*` for commutative, and this makes them right to.
//
//   reduce_keyed(|a, b| a + b) -> filter(|(_, total)| total > 0.6)
//
// becomes
//
//   aggregate_keyed(|x| exact sum(x)) -> filter(|(_, total)| total > 0.6)
//
// A fold that no aggregate can spell, such as a product, gets a sort() before it instead. A fold
// whose rows come in the same order in every run is left to round as it is written.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

// For a checked program, as written. This is part of its meaning, so the interpreter needs it too.
void make_sums_exact(Program& program);

}  // namespace hfc
