// What a dataflow's state adds to its class, beside the code of paths.
#pragma once

#include <string>
#include <vector>

#include "compiler/codegen/writer.h"

namespace hfc::codegen {

// Each Writer holds statements, but for `members`.
struct Upkeep {
  Writer members;
  Writer start;                    // Before anything else in a tick.
  Writer check;                    // After the schedule: last errors, before any output is flushed.
  Writer end;                      // After everything else in a tick.
  Writer finish;                   // After the last tick.
  Writer sizes;                    // Add to `bytes`, by origin, for --stats.
  Writer checkpoint;               // Name what lasts to `stores`.
  std::vector<std::string> wakes;  // Conditions under which another tick must run.
};

}  // namespace hfc::codegen
