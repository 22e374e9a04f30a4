// What a dataflow's state adds to its class, beside the code of paths.
#pragma once

#include <string>
#include <vector>

#include "compiler/codegen/writer.h"
#include "compiler/plan/plan.h"

namespace hfc::codegen {

// Each Writer holds statements, but for `members`.
struct Upkeep {
  Writer& start_of(const plan::Store& store) { return store.split ? shared_start : start; }
  Writer& end_of(const plan::Store& store) { return store.split ? shared_end : end; }

  Writer members;
  Writer start;       // Before anything else in a tick.
  Writer check;       // After the schedule: last errors, before any output is flushed.
  Writer end;         // After everything else in a tick.
  Writer finish;      // After the last tick.
  Writer sizes;       // Add to `bytes`, by origin, for --stats.
  Writer checkpoint;  // Name what lasts to `stores`.
  // For stores that workers share: what each of them does.
  Writer setup;  // When the flow is made.
  Writer shared_start, shared_end;
  Writer checkpoint_share, receive, hand_over;  // The cases of a switch over stores.
  std::vector<std::string> wakes;               // Conditions under which another tick must run.
};

}  // namespace hfc::codegen
