// Edits to the graph that several passes make.
#pragma once

#include "format1/frozen/analysis/graph.h"

namespace frozen {

// Puts a new one-input node between a port and what it reads. The node takes the port's place in
// the source, and gives items like its input's. Invalidates references to nodes.
NodeId insert_before(Program& program, Port port, Op op);

// Marks a node for tidy(): its readers will read its first input instead.
void bypass(Node& node);

// Removes bypassed nodes, and numbers the rest so that each follows its feeders.
void tidy(Program& program);

}  // namespace frozen
