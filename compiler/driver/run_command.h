// What `hfc run` and `hfc query` do once they have a program.
#pragma once

#include "compiler/driver/command.h"
#include "compiler/driver/specialize.h"

namespace hfc {

enum class Engine : uint8_t {
  Built,
  Naive,    // The interpreter of the program as written.
  Plan,     // That of its plan where it can, and otherwise the naive one.
  Soonest,  // Whichever is likely to be done first.
};

// Interprets it and gives the exit status, or else builds it and becomes it.
int start(Run run, const Arguments& arguments, Engine engine);

}  // namespace hfc
