// Saved state holds the plan that wrote it. When the same source would now be planned in another
// way, that plan is what runs.
#pragma once

#include <optional>
#include <string>

#include "compiler/analysis/identity.h"
#include "compiler/driver/toolchain.h"
#include "hf/checkpoint/stored_plan.h"
#include "hf/program/options.h"

namespace hfc {

struct SavedState {
  hf::checkpoint::StoredPlan plan;
  std::string where;  // For messages: "in DIR", or "of the job NAME".
  bool of_cluster = false;
};

// The state that a run with these options would go on from, if any. What is wrong with a folder is
// left for the run to report. Throws CommandError if a cluster's etcd fails.
std::optional<SavedState> state_for_run(const hf::host::Options& options);
// For --plan-from: a folder or, with an etcd, a job. Throws CommandError if there is no state.
SavedState state_named(const std::string& name, const std::string& etcd_url);

// Whether `plans` can go on from the state as they are.
bool fits(const SavedState& state, const Plans& plans);
// Whether the state was saved by a compiled program of the same source.
bool has_plan_for(const SavedState& state, const Plans& plans);

// Builds the plan that the state holds, and says so. Nothing in it is trusted. `written` is the
// program as sema made it, and `current` its plans. Throws CommandError.
Executable build_stored_plan(const SavedState& state, const Program& written, const Plans& current,
                             bool optimize);

// What the interpreter has for a plan: the graph as written, and the names of its nodes' stores.
struct InterpretedPlan {
  Program program = {};
  Identities identities = {};
};
std::string print_interpreted_plan(const InterpretedPlan& plan);
// Checks it, and says that it is used. Throws CommandError.
InterpretedPlan stored_interpreted_plan(const SavedState& state);

}  // namespace hfc
