// A plan as text, and back. docs/plan.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "compiler/plan/plan.h"

namespace hfc::plan {

inline constexpr uint32_t kTextVersion = 1;

enum class Detail : uint8_t {
  Readable,  // For people: without identities, the places of expressions, and counting.
  Whole,     // For checkpoints: what is read back gives the same C++, but for its names.
};

std::string print_plan(const Plan& plan, Detail detail = Detail::Whole);

// Throws PlanError. The result has yet to be verified.
Plan parse_plan(std::string_view text);

}  // namespace hfc::plan
