#include "format1/frozen/passes/deliver.h"

#include <fmt/core.h>

#include <algorithm>

#include "format1/frozen/analysis/demand.h"
#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/order.h"
#include "format1/frozen/analysis/state.h"
#include "format1/frozen/passes/conversions.h"
#include "format1/frozen/passes/edit.h"
#include "format1/frozen/passes/folds_to_aggregates.h"

namespace frozen {
namespace {

using enum Delivery;

// The defer_tick()s that feed themselves. Their delivery is settled before their input's is known.
NodeMap<bool> looping_defers(const Program& program) {
  const Graph whole(program, NodeMap<bool>(program.nodes.size()));
  NodeMap<bool> looping;
  for (const NodeId id : program.nodes.ids()) {
    looping.add(defers(program.nodes[id].op) && whole.in_cycle(id));
  }
  return looping;
}

// Whether the operator can take a Δ on this port whatever its other ports take, by indexing it.
bool indexes(const Node& node, size_t port) {
  return is_join(node.op) || (is_negation(node.op) && port == 1);
}

// Works through the components in order. Each node first gets a mode, the delivery that it works
// in; its inputs are then converted to suit, and the mode decides its output.
class Deliverer {
 public:
  Deliverer(Program& program, bool optimize)
      : program_(program),
        optimize_(optimize),
        looping_(looping_defers(program)),
        graph_(program, looping_),
        purity_(program),
        demands_(program, graph_, purity_),
        orders_(promised_order(program, Graph(program))),
        constant_(program.nodes.size()) {}

  void run() {
    for (const Component& component : graph_.components()) {
      const NodeId first = component.nodes[0];
      if (component.is_cycle) {
        deliver_cycle(component);
      } else if (looping_[first]) {
        set_outputs(first, loop_mode(first));
      } else {
        settle(first, choose_mode(first));
      }
    }
    for (const NodeId id : looping_.ids()) {
      if (looping_[id]) settle(id, loop_mode(id));
    }
    program_.delivered = true;
    tidy(program_);
  }

 private:
  Node& node(NodeId id) const { return program_.nodes[id]; }
  Edge source(Port port) const { return node(port.node).inputs[port.index].from; }
  // Growth differs from Δ+ only in what it means, which its readers have no demand for.
  Delivery given(Port port) const {
    const Delivery delivery = program_[source(port)].delivery;
    return delivery == Growth ? Added : delivery;
  }
  bool is_constant(Port port) const {
    const NodeId from = source(port).node;
    return from.index < constant_.size() && constant_[from];
  }
  std::vector<Port> ports(NodeId id) const {
    std::vector<Port> connected;
    for (uint32_t i = 0; i < node(id).inputs.size(); ++i) {
      if (node(id).inputs[i].from) connected.push_back({id, i});
    }
    return connected;
  }
  bool any_given(NodeId id, Delivery delivery) const {
    return std::ranges::any_of(ports(id), [&](Port port) { return given(port) == delivery; });
  }
  void set_outputs(NodeId id, Delivery delivery) {
    for (Output& output : node(id).outputs) output.delivery = delivery;
  }

  // Δ± has no order, and Δ+ only that of its additions.
  bool must_keep_order(NodeId id) const {
    if (node(id).outputs.empty()) return false;
    const Order promised = orders_[{id, 0}];
    return promised != Order::None && promised != Order::Single && demands_.of(id).order;
  }

  // A lazy loop carries state, most of which stays. An eager one iterates, and all of it changes.
  Delivery loop_mode(NodeId id) const {
    return optimize_ && node(id).op == Op::DeferTickLazy && !must_keep_order(id) ? Signed : Items;
  }

  Delivery choose_mode(NodeId id) const {
    const Node& n = node(id);
    if (n.inputs.empty()) return Items;
    if (program_[n.inputs[0].from].time) return Signed;
    if (n.op == Op::Unpersist && optimize_ && given({id, 0}) == Added) return Added;
    if (n.op == Op::Unpersist || n.op == Op::Changes) return Signed;
    if (!optimize_ || !purity_.of(n).pure() || remembers(n)) return Items;
    const Delivery mode = preferred_mode(id);
    const bool loses_order = mode == Signed || (n.op == Op::Chain && mode == Added);
    return loses_order && must_keep_order(id) ? Items : mode;
  }

  Delivery preferred_mode(NodeId id) const {
    const Op op = node(id).op;
    if (op == Op::Union || op == Op::Chain) return union_mode(id);
    if (is_join(op)) return any_given(id, Items) ? Items : any_given(id, Signed) ? Signed : Added;
    if (is_negation(op)) {
      const bool wasted = given({id, 1}) == Items && !demands_.of(id).changes;
      return given({id, 0}) == Items || wasted ? Items : Signed;
    }
    if (is_running(op)) return given({id, 0}) == Added ? Added : Items;
    const bool passes_delta = info(op).has(kStateless) || is_reduction(op) || is_grow(op) ||
                              defers(op) || op == Op::Unique || op == Op::Seal || op == Op::Null;
    return passes_delta ? given({id, 0}) : Items;
  }

  Delivery union_mode(NodeId id) const {
    if (!any_given(id, Items)) return any_given(id, Signed) ? Signed : Added;
    const Demand demand = demands_.of(id);
    const bool only_constants_stay = std::ranges::all_of(
        ports(id), [&](Port port) { return given(port) == Items || is_constant(port); });
    return only_constants_stay || !demand.repeats || !demand.changes ? Items : Signed;
  }

  std::string replay_reason(NodeId id) const {
    const Node& n = node(id);
    const std::string_view name = info(n.op).name;
    if (!optimize_) return "the rewrites are turned off";
    if (n.op == Op::DestSink) {
      return fmt::format(
          "the output `{}` gets every item again in each tick; unpersist(), changes() or seal() "
          "before it would give each once",
          program_.outputs[n.stream].name);
    }
    if (n.op == Op::ForEach || !purity_.of(n).pure()) {
      return fmt::format("the closure of {}() must run for every item in each tick", name);
    }
    if (graph_.in_cycle(id)) return "this cycle starts afresh in each tick";
    if (n.op == Op::Persist) return "persist() stores every item again in each tick";
    if (n.op == Op::Union) return "what reads this union() needs all of it in each tick";
    if (remembers(n) || info(n.op).static_means == StaticMeans::Nothing) {
      return fmt::format("{}() takes every item again in each tick", name);
    }
    return fmt::format("{}() needs its whole input, in order, in each tick", name);
  }

  void need_items(Port port) {
    if (optimize_ && !demands_.of(port).repeats) {
      give_new_items(program_, port);
    } else {
      const bool trivial = is_constant(port) && !graph_.in_cycle(port.node);
      give_items(program_, port, trivial ? "" : replay_reason(port.node));
    }
  }

  bool keeps_delta_as_index(Port port) const {
    if (!optimize_) return false;
    const Node& n = node(port.node);
    if (n.op == Op::AsofJoin)
      return port.index == 1 && given(port) == Added && purity_.of(n).pure();
    if (!indexes(n, port.index)) return false;
    // Inside a cycle that only adds, a stored side cannot meet deletions.
    const bool other_in_cycle = graph_.in_cycle(port.node) && given(port) == Added &&
                                given({port.node, 1 - port.index}) == Signed;
    return !other_in_cycle;
  }

  void settle(NodeId id, Delivery mode) {
    const Op op = node(id).op;
    const bool had_memory = !node(id).inputs.empty() && remembers(node(id));
    constant_[id] = op == Op::RepeatIter ||
                    (mode == Added && info(op).has(kStateless) &&
                     std::ranges::all_of(ports(id), [&](Port port) { return is_constant(port); }));
    for (const Port port : ports(id)) {
      const bool timed = static_cast<bool>(program_[source(port)].time);
      if (mode == Items ? !keeps_delta_as_index(port) : !optimize_ && !timed) need_items(port);
      if (mode == Signed) give_signed(program_, port);
      if (!had_memory && keeps_by_delivery(op)) {
        node(id).inputs[port.index].lifetime = lifetime_for(given(port));
      }
    }
    set_outputs(id, output_delivery(id, mode));
    if (op == Op::Integrate) node(id).inputs[0].lifetime = Lifetime::Live;
    if (op == Op::Unpersist && mode == Added) node(id).op = Op::Added;
    if (op == Op::Chain && (mode != Items || graph_.in_cycle(id))) node(id).op = Op::Union;
    if (is_reduction(op) && mode == Signed && !graph_.in_cycle(id)) make_retractable(id);
  }

  static bool keeps_by_delivery(Op op) {
    return is_join(op) || is_negation(op) || is_reduction(op) || is_grow(op) || is_running(op) ||
           op == Op::Unique || op == Op::Seal || op == Op::AsofJoin;
  }

  Delivery output_delivery(NodeId id, Delivery mode) const {
    const Node& n = node(id);
    switch (n.op) {
      case Op::Persist:
      case Op::RepeatIter:
        return Added;
      case Op::Integrate:
      case Op::Upsert:
      case Op::PersistUntil:
      case Op::Timeline:
        return Signed;
      case Op::Unpersist:
      case Op::Changes:
      case Op::Seal:
        return Items;
      default:
        break;
    }
    if (mode != Added) return mode;
    if ((is_merge(n.op) || is_grow(n.op)) && !demands_.of(id).values) return Growth;
    if (is_reduction(n.op)) return Signed;
    const bool carries_growth =
        !is_grow(n.op) && std::ranges::any_of(n.inputs, [&](const Input& in) {
          return program_[in.from].delivery == Growth;
        });
    return carries_growth ? Growth : Added;
  }

  void make_retractable(NodeId id) {
    const std::string_view name = info(node(id).op).name;
    if (!node(id).aggregation) fold_to_aggregate(program_, id);
    if (can_retract(node(id))) return;
    node(id).reason =
        fmt::format("{}() cannot undo a row, so it goes over {} again when that changes", name,
                    is_keyed(node(id).op) ? "a whole group" : "its whole input");
  }

  bool enters(Port port) const {
    const NodeId from = source(port).node;
    return from.index >= constant_.size() || !graph_.same_cycle(from, port.node);
  }

  // A cycle works in one of three ways: from nothing in each tick, adding to what it holds, or
  // with ranks that let it delete. One that stores its own results can only mix the first two.
  Delivery cycle_mode(const Component& cycle) const {
    if (node(cycle.nodes[0]).outputs[0].time) return Signed;
    if (!optimize_) return Items;
    bool stores = false, deletes = false, passing = false, staying = false, all_constant = true;
    for (const NodeId id : cycle.nodes) {
      stores |= node(id).op == Op::Persist || remembers(node(id));
      for (const Port port : ports(id)) {
        if (!enters(port)) continue;
        const bool negates = is_negation(node(id).op) && port.index == 1;
        deletes |= negates || given(port) == Signed;
        passing |= !negates && given(port) == Items;
        staying |= given(port) != Items && !indexes(node(id), port.index);
        all_constant &= given(port) == Items || is_constant(port);
      }
    }
    if (stores || (passing && (!staying || all_constant))) return Items;
    return deletes || passing ? Signed : Added;
  }

  // In a cycle without ranks, a node stays Δ+ as long as everything that reaches it is.
  Delivery unranked_mode(NodeId id) const {
    const Node& n = node(id);
    const bool adds = optimize_ && n.op != Op::Persist && !remembers(n) && !is_negation(n.op) &&
                      !any_given(id, Items) && !any_given(id, Signed);
    return adds ? Added : Items;
  }

  void deliver_cycle(const Component& cycle) {
    if (cycle_mode(cycle) == Signed) return deliver_ranked_cycle(cycle);
    for (const NodeId id : cycle.nodes) set_outputs(id, Added);
    for (bool changed = true; changed;) {
      changed = false;
      for (const NodeId id : cycle.nodes) {
        if (node(id).op == Op::Persist || node(id).outputs[0].delivery == Items) continue;
        if (unranked_mode(id) == Added) continue;
        set_outputs(id, Items);
        changed = true;
      }
    }
    for (const NodeId id : cycle.nodes) settle(id, unranked_mode(id));
  }

  void deliver_ranked_cycle(const Component& cycle) {
    for (const NodeId id : cycle.nodes) {
      for (Output& output : node(id).outputs) {
        output.delivery = Signed;
        output.ranked = true;
      }
    }
    for (const NodeId id : cycle.nodes) {
      settle(id, Signed);
      // A join holds back its own outer side until the right moment.
      const bool timed = static_cast<bool>(node(id).outputs[0].time);
      for (const Port port : ports(id)) {
        if (!enters(port) || (indexes(node(id), port.index) && !timed)) continue;
        node(insert_before(program_, port, Op::Enter)).outputs[0].ranked = true;
      }
      for (uint32_t port = 0; port < node(id).outputs.size(); ++port) {
        for (const Port reader : graph_.readers({id, port})) {
          if (graph_.same_cycle(id, reader.node)) continue;
          node(insert_before(program_, reader, Op::Leave)).outputs[0].ranked = false;
        }
      }
    }
  }

  Program& program_;
  const bool optimize_;
  // These describe the program as it was before any conversion was inserted.
  const NodeMap<bool> looping_;
  const Graph graph_;
  const Purity purity_;
  const Demands demands_;
  const EdgeMap<Order> orders_;
  // Holds the same Δ+ in every run: a repeat_iter, or a pure image of one.
  NodeMap<bool> constant_;
};

// Gives the readers of a merge that need only its growth a merge of their own.
void split_merges(Program& program) {
  const Graph graph(program);
  const Demands demands(program, graph, Purity(program));
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (!is_merge(node.op) || node.outputs[0].time || !demands.of(id).values) continue;
    NodeId copy;
    for (const Port reader : graph.readers({id, 0})) {
      if (demands.of(reader).values) continue;
      if (!copy) copy = program.nodes.add(program.nodes[id]);
      program.nodes[reader.node].inputs[reader.index].from = {copy, 0};
    }
  }
}

}  // namespace

void deliver(Program& program) {
  split_merges(program);
  Deliverer(program, true).run();
}

void deliver_naively(Program& program) { Deliverer(program, false).run(); }

}  // namespace frozen
