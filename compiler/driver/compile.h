// The steps from a file to C++ that commands share.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/driver/command.h"
#include "compiler/ir/program.h"
#include "compiler/parts/split.h"
#include "compiler/passes/pipeline.h"
#include "compiler/sema/sema.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

// Prints diagnostics to stderr, in colour on a terminal. Throws CommandError if any is an error.
void report(const Diagnostics& diagnostics, const Sources& sources);

// Checks a file, and reports. The result is as written, but for its exact sums.
Program load_program(SourceFile source, sema::Schemas* schemas, SourceIndex* index = nullptr);

// Throws CommandError, listing the passes, if there is none of that name.
Pass find_pass(std::string_view name, bool optimize);

// Runs the passes; if `last` is given, only as far as the first of that name.
void run_passes(Program& program, bool optimize, std::string_view last = {});

SplitOptions split_options(const Arguments& arguments);
// Of a program as written. None if it has no parts.
std::optional<Split> split_if_parted(const Program& program, const SplitOptions& options);

// How a program runs in one process and, if it is to run on a cluster, there.
struct Plans {
  plan::Plan process;
  std::optional<plan::Plan> cluster;
  std::string source_digest;
  std::string format1_guide = {};                  // See format1.h.
  std::string outline = {}, cluster_outline = {};  // None for a stored plan.
};
// Equal for two programs that mean the same as far as their author can tell, whatever the compiler
// and its standard library. Checkpoints hold it.
std::string program_digest(const Program& program, const SplitOptions& options);
// Of a program as written, with the options -O and --uncoordinated.
Plans make_plans(const Program& program, const SplitOptions& options, bool for_cluster = true);

enum class Product : uint8_t { Executable, SharedLibrary };
std::string emit_program(const Plans& plans, Product product = Product::Executable);

// Throws CommandError if writing to `path` would destroy one of the program's sources.
void refuse_to_overwrite(const Program& program, const std::string& path);

}  // namespace hfc
