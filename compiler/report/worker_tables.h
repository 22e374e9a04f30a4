// What `explain` says of threads and ranks: where rows move, and what only one worker does.
#pragma once

#include "compiler/ir/program.h"
#include "compiler/report/table.h"

namespace hfc {

// For a program whose deliveries are chosen.
std::vector<Table> worker_tables(const Program& program);

}  // namespace hfc
