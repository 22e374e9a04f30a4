// Which types are lattices.
#pragma once

#include "compiler/sema/types/solver.h"

namespace hfc::sema {

// Reports `type` if, once all types are decided, it is no lattice.
void require_lattice(Solver& solver, Reporter& reporter, Ty type, SourceRange at);

}  // namespace hfc::sema
