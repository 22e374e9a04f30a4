// The members with which copies of a flow share out an input under --threads (hf/program/lanes.h).
#pragma once

#include "compiler/codegen/node_emitter.h"

namespace hfc {

// Writes nothing if no input has a lane.
void write_lanes(const Program& program, const Plan& plan, const NodeMap<NodeCode>& codes,
                 Writer& out);

}  // namespace hfc
