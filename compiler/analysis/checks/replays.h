// The traps of an edge that replays: one that gives a whole state again in every tick.
#pragma once

#include <vector>

#include "compiler/analysis/checks/counting.h"
#include "compiler/analysis/replaying.h"
#include "compiler/analysis/verdicts/properties.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

class Replays {
 public:
  Replays(const Properties& properties, const Counting& counting);

  void warn(Diagnostics& diagnostics) const;
  // Whether a port of the node stores a copy of a state in every tick.
  bool piles_up(NodeId node) const;
  // The ports of which warn() says that a sum or count gets those copies.
  std::vector<Port> counted_again() const;
  // As opposed to a state that is mixed with items which come once.
  bool is_whole_state(Edge edge) const;

 private:
  bool piles_up(Port port) const;
  std::string how_not_to_store(Port port) const;
  void warn_of_revoked_rows(Port port, Diagnostics& diagnostics) const;
  void warn_of_counting_again(Port port, Diagnostics& diagnostics) const;
  void warn_of_endless_ticks(const Node& defer, Diagnostics& diagnostics) const;

  const Properties& properties_;
  const Program& program_;
  const Counting& counting_;
  EdgeMap<Replaying> edges_;
  bool has_many_ticks_;
};

// The sinks that want to hear that timing matters, and all that is upstream of them.
NodeMap<bool> feeds_wary_sink(const Program& program, const Graph& graph);

}  // namespace hfc
