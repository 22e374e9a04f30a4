// What `hfc explain` says of a program's parts: where operators run, and what crosses between them.
#pragma once

#include <vector>

#include "compiler/parts/split.h"
#include "compiler/report/table.h"

namespace hfc {

std::vector<Table> parts_tables(const Split& split);

}  // namespace hfc
