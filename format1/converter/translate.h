// From the release's graph to today's, node for node: node n of the one is node n of the other.
#pragma once

#include "compiler/ir/program.h"
#include "format1/frozen/ir/program.h"

namespace hfc::format1 {

// A program as it is written stays so. One whose deliveries are chosen comes out as today's passes
// would have left it, had they made the release's choices, and may have some more nodes at its end.
Program translate(const frozen::Program& old);

}  // namespace hfc::format1
