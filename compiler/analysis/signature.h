// What a program looks like from outside, beyond the declarations of its streams.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

// Whether a tick must run when an input's end is learned late.
bool waits_for_end(const Node& node);
bool waits_for_end(const Program& program);

// Whether Program::inputs[input] is read by source_batch.
bool is_batch_input(const Program& program, size_t input);

}  // namespace hfc
