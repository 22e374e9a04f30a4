// State that release 83a3462 saved. Only that release's graph fits it, which the program
// hfc-format1 finds again; see format1/README.md. Failures throw CommandError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/compile.h"

namespace hfc {

struct ReleasedPlans {
  std::string identity;  // That of the release's checkpoints.
  std::string guide;     // By which the plans' stores load them.
  std::string text;      // As plan/stored.h has it.
};

// None if the release would have refused the program.
std::optional<ReleasedPlans> plans_as_released(const Program& program, const SplitOptions& options);

// Becomes an interpreter of the release's graph.
[[noreturn]] void interpret_as_released(const Program& program,
                                        const std::vector<std::string>& program_options);

}  // namespace hfc
