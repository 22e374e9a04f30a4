// Takes the items out of a file in the format of --ticks, and forgets their timing.
#pragma once

#include <string>
#include <string_view>

#include "compiler/simulate/invent.h"

namespace hfc::simulation {

// Throws hf::Error, naming `path` and the line.
Workload read_workload(const Program& program, const std::string& path, std::string_view text);

}  // namespace hfc::simulation
