// Interprets a plan, and turns to a build if that proves slower than the build would be.
#pragma once

#include "compiler/driver/compile.h"
#include "hf/host/flow.h"

namespace hfc {

// For a run whose input is all there in the first tick. `plans` must outlive the result.
hf::Definition interpret_or_build(const Plans& plans, bool optimize);

}  // namespace hfc
