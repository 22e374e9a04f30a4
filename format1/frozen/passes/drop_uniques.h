// Removes each unique() whose input cannot hold an item twice, and with it its state.
//
//   unique (map(|n| (n, ())) (unique %1))  ⇒  map(|n| (n, ())) (unique %1)
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

void drop_uniques(Program& program);

}  // namespace frozen
