// Which edges hold a state, repeated in idle ticks, rather than passing events.
#pragma once

#include "format1/frozen/analysis/graph.h"

namespace frozen {

// Whether it gives an item in a tick with no input.
bool emits_on_empty(const Node& node);

struct Replaying {
  NodeId stored_by = {};   // If the edge replays: an operator that stores what it repeats.
  NodeId revoked_by = {};  // The integrate(), upsert() or persist_until() that takes items off it.
};

// For a program as written.
EdgeMap<Replaying> replaying_edges(const Program& program, const Graph& graph);

}  // namespace frozen
