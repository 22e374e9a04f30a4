// Makes a cycle through a lattice merge into one that only ever adds items.
//
// Inside the cycle the merge becomes a grow, which emits each value that it passes through and
// takes none back. Closures there are monotone, so an outgrown value derives nothing that the
// settled one does not cover. Readers outside must see settled values only: they get a copy of the
// merge, fed by the grow, and copies of the operators between it and them.
//
//   %2 = lattice_merge %1        %2 = grow %1
//   %3 = map %2  (feeds %1)  ⇒   %3 = map %2  (feeds %1)
//        dest_sink %3                 dest_sink (map (lattice_merge %2))
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

void open_lattice_cycles(Program& program);

}  // namespace frozen
