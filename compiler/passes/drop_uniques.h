// Removes each unique() whose input cannot hold an item twice, and with it its state.
//
//   unique (map(|n| (n, ())) (unique %1))  ⇒  map(|n| (n, ())) (unique %1)
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void drop_uniques(Program& program);

}  // namespace hfc
