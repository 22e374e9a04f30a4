#include "format1/frozen/analysis/order.h"

#include <algorithm>

#include "format1/frozen/analysis/fixpoint.h"

namespace frozen {
namespace {

// Of several sequences, one after the other.
Order concatenated(Order order) { return std::clamp(order, Order::Partial, Order::Total); }

Order output_order(const Node& node, const EdgeMap<Order>& orders) {
  const OpInfo& op = info(node.op);
  const auto in = [&](size_t port) {
    const Order given = orders[node.inputs[port].from];
    return persists(node, port) ? concatenated(given) : given;
  };
  switch (node.op) {
    case Op::Fold:
    case Op::Reduce:
    case Op::Aggregate:
    case Op::LatticeMerge:
    case Op::Delta:
      return Order::Single;
    case Op::Changes:
      return Order::Partial;
    case Op::Persist:
      return concatenated(in(0));
    case Op::Chain:
    case Op::Align:
      return concatenated(std::min(in(0), in(1)));
    case Op::Zip:
      return std::min(in(0), in(1));
    case Op::FlatMap:
    case Op::Flatten:
    case Op::Atoms:
      return std::min(in(0), Order::Total);
    default:
      if (op.order == OutputOrder::Keeps) return in(0);
      return op.order == OutputOrder::Makes ? Order::Total : Order::None;
  }
}

}  // namespace

EdgeMap<Order> promised_order(const Program& program, const Graph& graph) {
  return solve_forward(program, graph, Order::Single, [&](NodeId id, const EdgeMap<Order>& orders) {
    return graph.in_cycle(id) ? Order::None : output_order(program.nodes[id], orders);
  });
}

}  // namespace frozen
