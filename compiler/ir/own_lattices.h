// The lattices that a program declares. Each is a `Merged` type, with a function that merges two.
#pragma once

#include <map>
#include <set>

#include "compiler/ir/program.h"

namespace hfc {

std::map<TypeId, FunctionId> merge_functions(const Program& program);

// The constants and params that a function reads, with all that it calls and they read.
std::set<uint32_t> globals_read_by(const Program& program, FunctionId function);

}  // namespace hfc
