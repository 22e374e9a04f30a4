// Saved state holds the plan that wrote it. When the same source would now be planned in another
// way, that plan is what runs.
#pragma once

#include <optional>
#include <string>

#include "compiler/driver/toolchain.h"
#include "compiler/interp/stored_graph.h"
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

// --plan-from, which names a folder or, with --etcd, a job.
Parameter plan_from_option();
Parameter etcd_of_plan_option();
// The state that they name, if `plans` cannot go on from it. Throws CommandError if there is no
// such state, or if it has no plan for this program.
std::optional<SavedState> state_to_plan_from(const Arguments& arguments, const Plans& plans);

// Whether `plans` can go on from the state as they are.
bool fits(const SavedState& state, const Plans& plans);
// Whether the state was saved by a compiled program of the same source or, in format 1, may have
// been.
bool has_plan_for(const SavedState& state, const Plans& plans);

// The plans that the state holds or, in format 1, needs. It says that they are used. Nothing in
// them is trusted. `written` is the program as sema made it, and `current` its plans under
// `options`. Throws CommandError.
Plans stored_plans(const SavedState& state, const Program& written, const Plans& current,
                   const SplitOptions& options);
// The same, built.
Executable build_stored_plan(const SavedState& state, const Program& written, const Plans& current,
                             const SplitOptions& options);

// Checks the interpreter's plan, and says that it is used. Throws CommandError.
InterpretedPlan stored_interpreted_plan(const SavedState& state);

}  // namespace hfc
