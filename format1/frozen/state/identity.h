// What a checkpoint must agree on with the program that resumes from it.
#pragma once

#include <string>

#include "format1/frozen/parts/split.h"

namespace frozen {

// A digest of the graph, its types and its functions. Comments, layout, the file's name and the
// names of streams within the program, functions and locals do not count.
std::string state_identity(const Program& program);

// The same for the interpreter, which runs the program as it is written.
std::string interpreted_identity(const Program& program);

// Of a program's fragments and of the channels between them.
std::string wiring_identity(const Split& split);

}  // namespace frozen
