// The naive meaning of a program: the oracle for every rewrite.
#pragma once

#include "compiler/ir/program.h"
#include "hf/host/flow.h"

namespace hfc {

// A checked program, as sema made it, in the form that the runtime's tick loop drives.
// `program` must outlive the result.
hf::Definition interpret(const Program& program);

}  // namespace hfc
