// The transits between workers, and what becomes of the rows that come through them.
#pragma once

#include "compiler/codegen/store_emitter.h"

namespace hfc::codegen {

// After the dataflow's other stores.
void declare_transits(const plan::Plan& plan, Spelling& s, const StoreEmitter& stores,
                      Upkeep& upkeep);

}  // namespace hfc::codegen
