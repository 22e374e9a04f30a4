// Folds small operators into a neighbour, so that one table or one loop serves both.
//
//   equijoin<'static> (unique (persist %1)), ...  ⇒  equijoin<'static distinct> %1, ...
//   equijoin<'live> (integrate %1), ...           ⇒  the join's rows hold the counts
//   project (filter (equijoin ...))               ⇒  equijoin, with a condition and a result
//   unique (integrate %1)                         ⇒  integrate, giving each item once
//   added (persist %1)                            ⇒  %1
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void absorb(Program& program);

}  // namespace hfc
