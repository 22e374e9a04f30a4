// Which columns of the rows that reach a port can make any difference.
#pragma once

#include <set>

#include "compiler/analysis/graph.h"

namespace hfc {

// For a program whose deliveries are chosen, as it was when this was made.
class LiveColumns {
 public:
  explicit LiveColumns(const Program& program);

  const std::set<uint32_t>& of(Port port) const { return ports_[port.node][port.index]; }

 private:
  NodeMap<std::vector<std::set<uint32_t>>> ports_;
};

}  // namespace hfc
