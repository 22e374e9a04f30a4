// A program as the commands that run or build it want it.
#pragma once

#include <string>
#include <vector>

#include "compiler/driver/command.h"
#include "compiler/ir/program.h"
#include "compiler/sema/sema.h"

namespace hfc {

Parameter watch_stream_option();
Parameter on_error_option();

// Adds a watcher for each of the streams, which `index` must then name; replaces the standard
// library's lines by those that use it; and spells out #[volatile] and --on-error skip.
void make_runnable(Program& program, const SourceIndex& index,
                   const std::vector<std::string>& watched, bool skips_errors);

}  // namespace hfc
