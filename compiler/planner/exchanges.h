// Makes a dataflow fit for any number of workers: splits its stores, deals out its inputs, and puts
// an exchange wherever a row may be on another worker than the path that it is sent to needs.
#pragma once

#include "compiler/planner/draft.h"

namespace hfc::planner {

// Before paths are inlined. `teamed` is as for split_stores().
void place_exchanges(Draft& draft, const NodeMap<bool>& teamed);

}  // namespace hfc::planner
