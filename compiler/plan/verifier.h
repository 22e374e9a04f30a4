// Checks that a plan could run: all that it names exists, every step fits its store, its variables
// and its weight, and no path calls itself.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::plan {

// Throws PlanError at the first fault.
void verify_plan(const Plan& plan);

}  // namespace hfc::plan
