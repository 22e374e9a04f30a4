// Tells the user which outputs depend on timing, why, and what to do about it.
#pragma once

#include <string>

#include "compiler/analysis/verdicts/properties.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

// Warns of inconsistent outputs, and refuses those that are weaker than #[require] asks.
void check_verdicts(const Properties& strict, Diagnostics& diagnostics);

// Why timing matters at an operator that Properties::cause() names, as a clause.
std::string why_timing_matters(const Properties& properties, NodeId cause);

}  // namespace hfc
