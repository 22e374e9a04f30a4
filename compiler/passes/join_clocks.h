// Makes a join of a filter that compares stored rows with the clock. The clock is then one more row
// that changes, and an ordered index finds the rows that it has passed.
//
//   filter(|e| e.time + 1h > now()) %1
//     ⇒  project (filter(|(e, t)| e.time + 1h > t) (equijoin %1, (upsert (map(now()) ...))))
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void join_clocks(Program& program);

}  // namespace hfc
