// Tests that the merge of a lattice of the program's own ignores order, grouping and repeats.
#pragma once

#include "compiler/simulate/assumptions.h"

namespace hfc::simulation {

// Tries the values that `observer` saw being merged, or made-up ones if it saw too few.
void test_lattice_laws(const Program& program, TypeId lattice, FunctionId merge,
                       const Observer& observer, Inventor& inventor, Dice& dice,
                       std::vector<AssumptionTest>& results);

}  // namespace hfc::simulation
