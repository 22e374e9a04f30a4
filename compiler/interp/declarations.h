// What the runtime must know of a program in order to drive it.
#pragma once

#include "compiler/ir/program.h"
#include "hf/host/flow.h"

namespace hfc::interp {

// All but how to make and save its flow.
hf::Definition declarations_of(const Program& program);

}  // namespace hfc::interp
