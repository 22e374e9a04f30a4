// Checks the invariants that program.h and expr.h state. A finding in IR that the compiler made is
// a bug in the step that made it.
#pragma once

#include "compiler/ir/program.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

// Ports, arguments, the types of edges and expressions and, once they are chosen, deliveries.
void verify(const Program& program, Diagnostics& diagnostics);
// The same for the functions and constants alone.
void verify_functions(const Program& program, Diagnostics& diagnostics);

}  // namespace hfc
