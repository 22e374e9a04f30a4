// What `hfc run` and `hfc query` do once they have a program.
#pragma once

#include "compiler/driver/command.h"
#include "compiler/driver/specialize.h"

namespace hfc {

// Interprets it and gives the exit status, or else builds it and becomes it.
int start(Run run, const Arguments& arguments, bool interprets);

}  // namespace hfc
