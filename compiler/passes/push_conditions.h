// Moves each part of a filter's condition that cannot fail to the earliest place where its columns
// are known, if that spares some store the rows. An equality between a join's inputs becomes a key.
//
//   filter(a.0 == b.0 && b.1 > 9) (cross_join %a, %b)  ⇒  equijoin(0.0 = 1.0) %a, (filter(b.1 > 9)
//   %b)
//
// It passes only operators that nothing else reads, and enters a cycle that carries its columns.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void push_conditions(Program& program);

}  // namespace hfc
