// Tells the reader what a format 1 checkpoint holds, and which of today's stores each piece is for.
//
// A guide is lines of words:
//
//   identity TEXT           That of the release's program,
//   wiring TEXT             and of its fragments.
//   flow                    Starts the program in one process, and then each fragment.
//   timers NUMBER...        For each of the flow's timers, which it was in the release.
//   member LAYOUT STORE...  A member as frozen/state/layouts.h spells it, and the stores that it
//                           stands for. `-` is one that is empty between ticks.
//   memory IDENTITY         In the interpreter: a node.
#pragma once

#include <string>

#include "compiler/interp/stored_graph.h"
#include "compiler/plan/plan.h"
#include "format1/frozen/ir/program.h"

namespace hfc::format1 {

// Each gives the lines of one flow. `flow` and `plan` are made from translate(old).
std::string guide_to_members(const frozen::Program& old, const plan::Dataflow& flow);
std::string guide_to_memories(const InterpretedPlan& plan);

}  // namespace hfc::format1
