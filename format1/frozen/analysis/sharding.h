// Which operators may split their keys among threads.
#pragma once

#include "format1/frozen/analysis/graph.h"

namespace frozen {

// Sharding changes the order in which results come. A node may be sharded if it is pure, promises
// no order, and feeds no operator that would make a different result of another one.
NodeMap<bool> shardable_nodes(const Program& program, const Graph& graph);

}  // namespace frozen
