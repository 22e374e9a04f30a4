// The functions that a plan names, and how it calls each.
#pragma once

#include "compiler/codegen/value_emitter.h"
#include "compiler/plan/plan.h"

namespace hfc::codegen {

std::vector<FunctionUse> function_uses(const plan::Plan& plan);

}  // namespace hfc::codegen
