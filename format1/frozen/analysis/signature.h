// What a program looks like from outside, beyond the declarations of its streams.
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

// Whether a tick must run when an input's end is learned late.
bool waits_for_end(const Node& node);
bool waits_for_end(const Program& program);

}  // namespace frozen
