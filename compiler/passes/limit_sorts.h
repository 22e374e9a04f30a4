// Where only the first places of a sort are used, keeps just those rows in order.
//
//   filter(place < 10) (enumerate (sort %1))
//     ⇒  filter(place < 10) (enumerate (flatten (aggregate(bottom(10, row)) %1)))
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void limit_sorts(Program& program);

// Whether it is such an aggregate, whose one item is cheap to give again in each tick.
inline bool keeps_first_places(const Node& node) {
  return node.op == Op::Aggregate && node.written && family(*node.written) == Family::Sort;
}

}  // namespace hfc
