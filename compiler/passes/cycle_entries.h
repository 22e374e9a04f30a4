// Where a restriction on a cycle's results can stand instead, so that the cycle derives only what
// is wanted. That needs columns which every rule hands on as it found them:
//
//   path(a, c) from path(a, b) and edge(b, c)   carries a, so only paths from the wanted a matter.
#pragma once

#include <optional>

#include "compiler/analysis/graph.h"
#include "compiler/analysis/purity.h"

namespace hfc {

// Some columns of the rows that reach a port.
struct PortColumns {
  Port port;
  Columns columns;
};

// Whether nothing can tell that an operator was spared some rows, but by its results.
bool can_spare_rows(const Program& program, const Purity& purity, const Node& node);

// The ports by which rows enter the cycle that `exit` reads, with the columns that end up as its
// own. Empty if the cycle does not carry those, has another reader, or remembers earlier ticks.
std::vector<PortColumns> cycle_entries(const Program& program, const Graph& graph,
                                       const Purity& purity, const PortColumns& exit);

}  // namespace hfc
