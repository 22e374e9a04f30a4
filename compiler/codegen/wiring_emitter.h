// A plan for a cluster as the namespace `parts`: a Flow for each dataflow, and the hf::Wiring
// `kWiring` that joins them.
#pragma once

#include "compiler/codegen/dataflow_emitter.h"

namespace hfc::codegen {

FlowCode emit_wiring(const plan::Plan& plan);

}  // namespace hfc::codegen
