#include "compiler/analysis/order.h"

#include <algorithm>

#include "compiler/analysis/fixpoint.h"

namespace hfc {
namespace {

// Of several sequences, one after the other.
Order concatenated(Order order) { return std::clamp(order, Order::Partial, Order::Total); }

// Of a stateless operator, for one item.
bool may_give_several(const Node& node) {
  const PerItem per_item = info(node.op).per_item;
  return per_item == PerItem::GiveAtoms ||
         (per_item == PerItem::GiveEach && node.op != Op::FilterMap);
}

Order output_order(const Node& node, const EdgeMap<Order>& orders) {
  const OpInfo& op = info(node.op);
  const auto in = [&](size_t port) {
    const Order given = orders[node.inputs[port].from];
    return persists(node, port) ? concatenated(given) : given;
  };
  if (op.has(kGivesOne)) return Order::Single;
  if (node.op == Op::Changes) return Order::Partial;
  if (node.op == Op::Persist) return concatenated(in(0));
  if (op.family == Family::Chain || op.family == Family::Align) {
    return concatenated(std::min(in(0), in(1)));
  }
  if (op.family == Family::Zip) return std::min(in(0), in(1));
  if (may_give_several(node)) return std::min(in(0), Order::Total);
  if (op.order == OutputOrder::Keeps || negates(node)) return in(0);
  return op.order == OutputOrder::Makes ? Order::Total : Order::None;
}

}  // namespace

EdgeMap<Order> promised_order(const Program& program, const Graph& graph) {
  return solve_forward(program, graph, Order::Single, [&](NodeId id, const EdgeMap<Order>& orders) {
    return graph.in_cycle(id) ? Order::None : output_order(program.nodes[id], orders);
  });
}

}  // namespace hfc
