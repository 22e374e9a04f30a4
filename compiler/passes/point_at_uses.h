// Moves the source ranges of the standard library's operators and expressions to where the program
// uses them, so that a run-time error, or a line of --stats, names a line that the user wrote.
#pragma once

#include <string_view>

#include "compiler/ir/program.h"

namespace hfc {

// For a program as written. `library_dir` is the folder of the library's files.
void point_at_uses(Program& program, std::string_view library_dir);

}  // namespace hfc
