// What the interpreter has for a plan: the graph as written, and the names of its nodes' stores.
#pragma once

#include <string>
#include <string_view>

#include "compiler/analysis/identity.h"

namespace hfc {

struct InterpretedPlan {
  Program program = {};
  Identities identities = {};
};

// The text is the graph's IR and, for each node, this, its number and its identity.
inline constexpr std::string_view kStoreLine = "\n// store ";
std::string print_interpreted_plan(const InterpretedPlan& plan);

}  // namespace hfc
