// Puts the steps of a path in the place of the one step that sends to it, and drops paths that do
// nothing. A chain of operators so becomes one path, whose rows are never put together in between.
//
//   path %a { read @xs -> (v0); send %b (v0); }       ⇒  path %a { read @xs -> (v0);
//   path %b (v0) { evaluate &1 (v0) -> (v1); ... }                 evaluate &1 (v0) -> (v1); ... }
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::planner {

void inline_paths(plan::Dataflow& flow);

}  // namespace hfc::planner
