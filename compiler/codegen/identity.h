// What a checkpoint must agree on with the program that resumes from it.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc {

// A digest of the graph, its types and its functions. Comments, layout, the file's name and the
// names of streams within the program, functions and locals do not count.
std::string state_identity(const Program& program);

}  // namespace hfc
