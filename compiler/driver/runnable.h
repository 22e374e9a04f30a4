// A program as the commands that run or build it want it.
#pragma once

#include "compiler/driver/command.h"
#include "compiler/ir/program.h"

namespace hfc {

Parameter watch_stream_option();

// Loads "FILE" with a watcher for each --watch-stream, and with the standard library's lines
// replaced by those that use it.
Program load_runnable(const Arguments& arguments);

}  // namespace hfc
