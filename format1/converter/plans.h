// Plans that have the stores of the release's program, whatever today's passes would choose.
#pragma once

#include <optional>
#include <string>

#include "compiler/plan/plan.h"
#include "format1/frozen/parts/split.h"

namespace hfc::format1 {

struct GuidedPlans {
  std::string identity;
  std::string guide;  // See guide.h.
  plan::Plan process;
  std::optional<plan::Plan> cluster = {};  // If the program has parts.
};

// Of a program as written.
GuidedPlans plan_as_released(frozen::Program old, const frozen::SplitOptions& options);

}  // namespace hfc::format1
