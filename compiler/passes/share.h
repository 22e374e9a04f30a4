// Computes equal subgraphs once, cycles included.
//
//   %3 = equijoin %1, %2;  %4 = equijoin %1, %2;  union %3, %4   ⇒  union %3, %3
//
// It comes last, so that no reader's needs can change what another gets.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void share(Program& program);

}  // namespace hfc
