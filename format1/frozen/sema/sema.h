// From source text to typed IR.
#pragma once

#include <string>
#include <vector>

#include "format1/frozen/ir/program.h"
#include "format1/frozen/support/diagnostics.h"

namespace frozen {

// Parses `main` and the files that it uses, expands flows and infers types. If any error is
// reported, only the result's `sources` may be read.
Program build_program(SourceFile main, const std::string& stdlib_dir, Diagnostics& diagnostics);

}  // namespace frozen
