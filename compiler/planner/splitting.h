// Which stores are split among workers by key, and why the others are not.
#pragma once

#include "compiler/analysis/demand.h"
#include "compiler/planner/draft.h"

namespace hfc::planner {

// Where the order of items may not change with the number of workers: where it is promised and can
// be seen, and also where an operator's results would depend on it.
class OrderNeeds {
 public:
  OrderNeeds(const Program& program, const Graph& graph, const Purity& purity);

  // Whether the results of this operator, or of a later one, depend on the order of its input.
  bool tells(NodeId id) const { return tells_[id]; }
  bool tells_after(NodeId id) const { return tells_after_[id]; }
  bool is_promised_after(NodeId id) const { return promised_after_[id]; }

 private:
  NodeMap<bool> tells_, tells_after_, promised_after_;
};

// Sets Store::split, and Origin::why_not_shared for operators with stores. A fragment cannot see
// what needs its order, so there `teamed` says which operators to split.
void split_stores(Draft& draft, const Purity& purity, const OrderNeeds& order,
                  const NodeMap<bool>& teamed);

// The columns of a store's rows that choose their worker, and the type that those make up. A
// store that is copied has none.
struct SplitKey {
  Columns columns;
  TypeId type;

  friend bool operator==(const SplitKey&, const SplitKey&) = default;
};
SplitKey split_key(const Types& types, const plan::Store& store);

}  // namespace hfc::planner
