// The plans of an executable as the text that its checkpoints hold, and back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/plan/plan.h"

namespace hfc::plan {

inline constexpr size_t kMostStoredBytes = size_t{64} << 20;

// `cluster` may be null.
std::string print_stored_plans(const Plan& process, const Plan* cluster);

struct StoredPlans {
  Plan process;
  std::optional<Plan> cluster;
};

// Reads and verifies a text from anywhere. Its externs must be those of `written`, the program as
// it now is, and their headers are looked for beside that program's files. Throws PlanError.
StoredPlans read_stored_plans(std::string_view text, const Program& written);

// Whether both have the same inputs, outputs and params, in the same order.
bool same_interface(const Plan& a, const Plan& b);

}  // namespace hfc::plan
