#include "format1/frozen/analysis/sharding.h"

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/fixpoint.h"
#include "format1/frozen/analysis/laws.h"
#include "format1/frozen/analysis/order.h"
#include "format1/frozen/analysis/purity.h"

namespace frozen {
namespace {

bool depends_on_order(const Program& program, const Node& node) {
  if (is_reduction(node.op) && !is_merge(node.op)) return !proved_laws(program, node).commutative;
  switch (node.op) {
    case Op::SortByKey:
    case Op::Zip:
    case Op::Upsert:
    case Op::Hopping:
    case Op::Sessions:
    case Op::Align:
    case Op::AsofJoin:
      return true;
    default:
      return is_running(node.op);
  }
}

}  // namespace

NodeMap<bool> shardable_nodes(const Program& program, const Graph& graph) {
  const auto any_reader = [&](NodeId id, const NodeMap<bool>& marks) {
    return std::ranges::any_of(graph.readers_of(id),
                               [&](Port reader) { return marks[reader.node]; });
  };
  NodeMap<bool> order_tells(program.nodes.size());
  iterate(program, graph, Direction::Backward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    if (order_tells[id] || node.op == Op::Sort) return false;
    order_tells[id] = any_reader(id, order_tells) || depends_on_order(program, node);
    return static_cast<bool>(order_tells[id]);
  });

  const Purity purity(program);
  const EdgeMap<Order> orders = promised_order(program, graph);
  NodeMap<bool> shardable;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    shardable.add(!node.outputs.empty() && orders[{id, 0}] == Order::None &&
                  purity.of(node).pure() && !any_reader(id, order_tells));
  }
  return shardable;
}

}  // namespace frozen
