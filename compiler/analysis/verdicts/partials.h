// Partial results, and the reductions that put them together.
//
//   sales -> reduce_keyed(|a, b| a + b) -> reduce_keyed::<'static>(|a, b| a + b)
//
// The first reduce gives sums that depend on how the sales are cut into ticks. But it is known that
// they add up to the same, and the second reduce only adds them up.
#pragma once

#include <vector>

#include "compiler/analysis/closures/accumulation.h"
#include "compiler/analysis/verdicts/examined_floats.h"

namespace hfc {

// For a program as written.
class Partials {
 public:
  Partials(const Program& program, const Graph& graph, const RowKeys& keys);

  // Whether the items are partial results, each of the group that its other columns name.
  bool on(Edge edge) const { return !combiners_[edge].empty(); }
  // Whether a reduction does nothing with the partial results that it gets but combine them.
  bool combined_by(NodeId reduction) const { return combined_[reduction]; }

 private:
  // How each column combines; Keep for those that name the group. Empty if all would be Keep.
  using Combiners = std::vector<Combiner>;

  Combiners given_by(const Node& reduction) const;
  Combiners passed_by(const Node& node) const;
  bool combines(const Node& reduction) const;

  const Program& program_;
  EdgeMap<Combiners> combiners_;
  NodeMap<bool> combined_;
};

}  // namespace hfc
