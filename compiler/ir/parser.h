// Reads the text that print_ir() writes.
#pragma once

#include "compiler/ir/program.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

// Ranges in the result point into `file`. Stops at the first error, after which only the result's
// `sources` may be read. Names are resolved, but only verify() says whether the program is sound.
Program parse_ir(SourceFile file, Diagnostics& diagnostics);

}  // namespace hfc
