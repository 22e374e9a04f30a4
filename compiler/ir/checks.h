// How the `check` blocks stand in a program that has kept them, for hfc simulate.
//
// Their operators are a part of their own. Each `never` and `eventually` is an output.
#pragma once

#include <string_view>

#include "compiler/ir/program.h"

namespace hfc {

// What the names of those outputs start with.
inline constexpr std::string_view kNeverPrefix = "never(", kEventuallyPrefix = "eventually(";

// None if there are no checks.
inline Id<Part> check_part(const Program& program) {
  for (const Id<Part> id : program.parts.ids()) {
    if (program.parts[id].name == "check blocks") return id;
  }
  return {};
}

}  // namespace hfc
