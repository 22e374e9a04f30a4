// Warns of an unpersist() whose reader cannot tell which of its items still hold.
//
// unpersist() reports what enters a state, and not what leaves it. That is enough if an item only
// ever gives way to a newer one with the same key, as a group's sum does. It is not enough after
// difference::<'static>(): an item that came out before its ban arrived is never taken back.
#pragma once

#include "compiler/analysis/verdicts/properties.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

void warn_of_items_never_taken_back(const Properties& properties, Diagnostics& diagnostics);

}  // namespace hfc
