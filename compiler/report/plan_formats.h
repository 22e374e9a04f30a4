// A plan for other programs to read or draw. docs/plan.md describes both.
#pragma once

#include <string>

#include "compiler/plan/plan.h"

namespace hfc {

std::string plan_to_json(const plan::Plan& plan);
std::string plan_to_dot(const plan::Plan& plan);

}  // namespace hfc
