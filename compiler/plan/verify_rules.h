// The verifier's checks of stores of Tuples, and of the steps that derive them.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::plan {

// Both throw PlanError.
void verify_tuples(const Plan& plan, const Dataflow& flow, const Store& store);
// After the paths have been verified.
void verify_strata(const Dataflow& flow);

}  // namespace hfc::plan
