// What each operator would have to wait for before its input is complete: the live inputs, timers
// and defer_tick()s upstream of it. seal() fires in the first tick in which all of them are done.
#pragma once

#include <llvm/ADT/BitVector.h>

#include <vector>

#include "compiler/analysis/graph.h"

namespace hfc {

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

  // Whether it waits for a defer_tick(), which might never run empty.
  bool may_never_come(Horizon horizon) const { return waits_[horizon].anyCommon(eager_); }
  // Whether it waits for no timer and no defer_tick() of either kind.
  bool waits_only_for_inputs(Horizon horizon) const {
    return waits_[horizon].find_last() < inputs_;
  }
  // Whether its items may come after its horizon: a changes() upstream also waits for the frontier
  // of a timeline() that shares its region without feeding it.
  bool lags(NodeId node) const { return lags_[node]; }

 private:
  void find_laggards(const Program& program, const Graph& graph);

  int inputs_;  // They have the first bits.
  NodeMap<Horizon> of_;
  NodeMap<bool> lags_;
  std::vector<llvm::BitVector> waits_;
  llvm::BitVector eager_;
  llvm::BitVector outside_;  // Those that the program's surroundings decide.
};

}  // namespace hfc
