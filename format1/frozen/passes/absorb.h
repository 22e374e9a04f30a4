// Folds small operators into the port that reads them, so that one table serves both.
//
//   join_multiset<'static> (unique (persist %1)), ...  ⇒  join<'static> %1, ...
//   join<'live> (integrate %1), ...                    ⇒  the join's rows hold the counts
//   unique (integrate %1)                              ⇒  integrate, giving each item once
//   added (persist %1)                                 ⇒  %1
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

void absorb(Program& program);

}  // namespace frozen
