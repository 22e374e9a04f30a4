// Spells each operator in terms of a smaller core, so that later passes have fewer cases.
//
//   op<'static> %1      ⇒  op (persist %1), unless 'static is the operator's own memory
//   join %1, %2         ⇒  join_multiset (unique %1), (unique %2), and likewise cross_join
//   [neg] on a timeline ⇒  [neg] (unique %1)
//   tumbling(w, ...)    ⇒  hopping(w, w, ...)
//   delta_to_atoms %1   ⇒  atoms (delta %1)
//   inspect in a cycle  ⇒  a for_each beside it, which sees only settled items
//
// tee and identity go, and each input is read by one source.
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

void desugar(Program& program);

}  // namespace frozen
