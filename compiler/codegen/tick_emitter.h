// The schedule as C++: run_tick(), and the stages that it has all workers run.
#pragma once

#include "compiler/codegen/path_emitter.h"

namespace hfc::codegen {

// Whether more than one worker can have anything to do.
bool has_stages(const plan::Dataflow& flow);

void write_tick(const Spelling& s, const StoreEmitter& stores,
                const plan::List<PathCode, plan::Path>& codes, const Upkeep& upkeep, Writer& out);

}  // namespace hfc::codegen
