// Spells the fragments of a program with parts, and the hf::Wiring that joins them.
#pragma once

#include "compiler/codegen/flow_emitter.h"
#include "compiler/parts/split.h"

namespace hfc {

// Defines `parts::kWiring`.
FlowCode emit_wiring(const Split& split);

}  // namespace hfc
