#include "compiler/planner/splitting.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/laws.h"
#include "compiler/analysis/order.h"

namespace hfc::planner {
namespace {

bool depends_on_order(const Program& program, const Node& node) {
  if (is_reduction(node.op) && !is_merge(node.op)) return !proved_laws(program, node).commutative;
  constexpr std::array kOrdered = {Family::Running, Family::Zip,   Family::Upsert,
                                   Family::Window,  Family::Align, Family::AsofJoin};
  return node.op == Op::SortByKey || llvm::is_contained(kOrdered, family(node.op));
}

// What an operator keeps beside its rows: the moves of its clock, and the count of late rows.
bool serves_the_leader(const Node& node, const plan::Store& store) {
  return (family(node.op) == Family::Window || family(node.op) == Family::Timeline) &&
         (store.kind == plan::StoreKind::Buffer || store.kind == plan::StoreKind::Region ||
          (store.kind == plan::StoreKind::Counter && store.warns));
}

// Empty if nothing in the store itself speaks against it.
std::string_view why_not_split(const Types& types, const Node& node, const plan::Store& store) {
  using enum plan::StoreKind;
  constexpr std::string_view kNoKey = "it has no key";
  switch (store.kind) {
    // clang-format off
    case Rows: case Probes: case Absent: case Facts: case Unmatched: case Keys: case Groups:
    case Versions: case Rolling: case Hopping: case Sessions: case ByTime: case Matched:
      return store.key.empty() ? kNoKey : "";
    case Set: case Counts: case Sums: case Log: case Queue: case Flag: case Region: case Transit:
    case Expiring: case History:
      return "";
    case Counter:
    case Waiting:
      if (node.op == Op::AsofJoin || family(node.op) == Family::Window) return "";
      [[fallthrough]];
    case Accumulator: case Buffer: case Sorter: case Align:
      return "it goes by the order of all its items";
      // clang-format on
    case Changes:
      return store.weight.time ? "it gives all deletions before any insertion" : "";
    case Deferred:
      return node.op == Op::Diff ? "" : "whether it holds items decides what the next tick does";
    case Relation:
      return llvm::all_of(split_key(types, store).columns,
                          [&](uint32_t column) { return column < column_count(types, store.row); })
                 ? ""
                 : "each of its keys is computed";
    case Tuples:
      break;
  }
  return "threads search the relations of rules together; --for-ranks splits them";
}

// It only holds items up, so moving them to it would cost more than sharing its work saves.
bool follows_its_feeder(const Node& node) {
  constexpr std::array kFollowers = {Family::Stateless, Family::Persist, Family::Difference,
                                     Family::Replay};
  return llvm::is_contained(kFollowers, family(node.op));
}

class Splitter {
 public:
  Splitter(Draft& draft, const Purity& purity, const OrderNeeds& order, const NodeMap<bool>& teamed)
      : draft_(draft),
        program_(draft.program),
        purity_(purity),
        order_(order),
        teamed_(teamed),
        is_spread_(program_.nodes.size()) {}

  void run() {
    for (const plan::Store& store : draft_.flow.stores) {
      std::string& why = draft_.flow.origins[store.origin].why_not_shared;
      if (why.empty() && !serves_the_leader(node_of(store), store))
        why = why_not_split(draft_.plan.declarations.types, node_of(store), store);
    }
    for (const NodeId id : program_.nodes.ids()) {
      if (why(id).empty() && !draft_.stores[id].empty()) why(id) = why_not_shared(id);
    }
    iterate(program_, draft_.graph, Direction::Forward, [&](NodeId id) {
      if (is_spread_[id] || !is_spread(id)) return false;
      is_spread_[id] = true;
      return true;
    });
    for (plan::Store& store : draft_.flow.stores) {
      store.split =
          is_spread_[NodeId(store.origin.index)] && !serves_the_leader(node_of(store), store);
      store.copied =
          store.split && store.kind == plan::StoreKind::Relation && store.variables[0] != 0;
      // A region comes before the stores on its timeline. Each of their workers has a copy of it.
      if (store.split && store.region) draft_.flow.stores[store.region].split = true;
    }
  }

 private:
  const Node& node_of(const plan::Store& store) const {
    return program_.nodes[NodeId(store.origin.index)];
  }
  std::string& why(NodeId id) const { return draft_.flow.origins[origin_of(id)].why_not_shared; }

  std::string_view why_not_shared(NodeId id) const {
    const Node& node = program_.nodes[id];
    if (draft_.choices.scans_feeder(id)) return "";
    if (draft_.flow.teamed) return teamed_[id] ? "" : "it is placed on the first instance";
    if (!purity_.of(node).pure()) return "a closure is impure";
    if (order_.tells_after(id)) return "a later operator depends on the order of its results";
    // Its deletions are a stage before its insertions.
    if (order_.is_promised_after(id) && node.op != Op::Changes)
      return "the order of its results is promised";
    return "";
  }

  // Whether it may give rows on any worker, even if no input is dealt out.
  bool is_spread(NodeId id) const {
    const Node& node = program_.nodes[id];
    if (!why(id).empty() || node.in_rule || !purity_.of(node).pure()) return false;
    if (!draft_.stores[id].empty() && !follows_its_feeder(node)) return true;
    if (draft_.flow.teamed && teamed_[id] && !draft_.choices.scans_feeder(id)) return true;
    return llvm::any_of(
        node.inputs, [&](const Input& input) { return input.from && is_spread_[input.from.node]; });
  }

  Draft& draft_;
  const Program& program_;
  const Purity& purity_;
  const OrderNeeds& order_;
  const NodeMap<bool>& teamed_;
  NodeMap<bool> is_spread_;
};

}  // namespace

OrderNeeds::OrderNeeds(const Program& program, const Graph& graph, const Purity& purity)
    : tells_(program.nodes.size()),
      tells_after_(program.nodes.size()),
      promised_after_(program.nodes.size()) {
  iterate(program, graph, Direction::Backward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    const std::pair<bool, bool> before = {tells_[id], tells_after_[id]};
    tells_after_[id] = llvm::any_of(graph.readers_of(id), [&](Port reader) -> bool {
      const bool looks_up = program.nodes[reader.node].op == Op::AsofJoin && reader.index == 0;
      return looks_up ? tells_after_[reader.node] : tells_[reader.node];
    });
    tells_[id] = node.op != Op::Sort && (tells_after_[id] || depends_on_order(program, node));
    return before != std::pair<bool, bool>(tells_[id], tells_after_[id]);
  });
  const Demands demands(program, graph, purity);
  const EdgeMap<Order> orders = promised_order(program, graph);
  for (const NodeId id : program.nodes.ids()) {
    const std::vector<Output>& outputs = program.nodes[id].outputs;
    promised_after_[id] = !outputs.empty() && outputs[0].delivery != Delivery::Signed &&
                          orders[{id, 0}] != Order::None && demands.of(id).order;
  }
}

void split_stores(Draft& draft, const Purity& purity, const OrderNeeds& order,
                  const NodeMap<bool>& teamed) {
  Splitter(draft, purity, order, teamed).run();
}

SplitKey split_key(const Types& types, const plan::Store& store) {
  if (store.kind == plan::StoreKind::Relation) {
    if (store.variables[0] != 0) return {};
    const TypeId first = types.part(store.result, 0);
    return {pick(store.key, all_columns(types, first)), first};
  }
  if (store.kind == plan::StoreKind::Expiring)  // Its items come and go without their times.
    return {all_columns(types, store.value_type), store.value_type};
  if (store.key_type) return {store.key, store.key_type};
  return {all_columns(types, store.row), store.row};
}

}  // namespace hfc::planner
