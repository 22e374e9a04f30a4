// A program's tables and views are compiled for the way that it will be run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/command.h"
#include "compiler/ir/program.h"

namespace hfc {

struct Run {
  Program program;
  std::vector<std::string> options;          // The program's own.
  std::optional<uint64_t> input_bytes = {};  // If all of the input is there, and is one tick.
};

// Checks and reports as load_program() does. A table that the options read from regular files in
// one tick becomes a batch, and each view gets the mode that they ask for.
Run load_for_run(SourceFile source, const std::vector<std::string>& options,
                 const std::vector<std::string>& watched = {});

// For an executable: a view that neither its attribute nor --emit gives a mode has all of them.
Program load_for_executable(const Arguments& arguments);
// There such a view gives its changes.
Program load_for_shared_library(const Arguments& arguments);
// A loaded program again, with its `check` blocks.
Program with_checks(Program program);
// For any other use: a view has the mode of --emit, or else of its attribute, or else `final`.
Program load_with_emit(const Arguments& arguments);
// The same, made runnable as the first two are.
Program load_runnable(const Arguments& arguments);
Parameter emit_option();

}  // namespace hfc
