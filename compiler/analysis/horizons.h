// What each operator would have to wait for before its input is complete: the live inputs, timers
// and defer_tick()s upstream of it. seal() fires in the first tick in which all of them are done.
#pragma once

#include <llvm/ADT/BitVector.h>

#include <vector>

#include "compiler/analysis/graph.h"

namespace hfc {

// The graph in which defer_tick() is an ordinary edge, so that its cycles span ticks.
Graph graph_across_ticks(const Program& program);

// Equal horizons are reached in the same tick.
using Horizon = uint32_t;
constexpr Horizon kTickZero = 0;  // Nothing to wait for.

class Horizons {
 public:
  explicit Horizons(const Program& program);

  Horizon of(NodeId node) const { return of_[node]; }
  bool not_after(Horizon a, Horizon b) const { return !waits_[a].test(waits_[b]); }
  // Whether it waits only for defer_tick()s that start their own ticks.
  bool self_driven(Horizon horizon) const { return !waits_[horizon].anyCommon(outside_); }

 private:
  NodeMap<Horizon> of_;
  std::vector<llvm::BitVector> waits_;
  llvm::BitVector outside_;  // Those that the program's surroundings decide.
};

}  // namespace hfc
