#include "format1/frozen/parts/placement.h"

#include <algorithm>

#include "format1/frozen/analysis/demand.h"
#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/signature.h"

namespace frozen {
namespace {

// Which items must meet on one instance.
enum class Need : uint8_t { Nothing, EqualItems, EqualKeys, Everything };

Need need_of(const Program& program, const Node& node) {
  if (node.inputs.empty()) return Need::Everything;
  if (is_keyed(node.op)) return Need::EqualKeys;
  switch (node.op) {
    case Op::Difference:
    case Op::Rolling:
    case Op::AsofJoin:
      return Need::EqualKeys;
    case Op::Integrate:  // Unless a join has absorbed it.
      return node.inputs[0].lifetime == Lifetime::Live ? Need::EqualKeys : Need::Nothing;
    case Op::Unique:
    case Op::Unpersist:
    case Op::Changes:
    case Op::Diff:
      return Need::EqualItems;
    case Op::Replay:
    case Op::Seal:
    case Op::DeferTick:
    case Op::DeferTickLazy:
      return program[node.inputs[0].from].delivery == Delivery::Signed ? Need::EqualItems
                                                                       : Need::Nothing;
    case Op::Persist:
    case Op::Added:
    case Op::Null:
    case Op::ForEach:
      return Need::Nothing;
    default:
      return info(node.op).has(kStateless) ? Need::Nothing : Need::Everything;
  }
}

ShardKey key_of_port(const Node& node, size_t port) {
  const bool whole = node.op == Op::Difference || (node.op == Op::AntiJoin && port == 1);
  return whole ? ShardKey::Whole : ShardKey::First;
}

// Operators that only change what their items mean, or drop them. Sending items to one is wasted.
bool does_no_work(const Node& node) {
  return node.op == Op::Persist || node.op == Op::Added || node.op == Op::Weigh ||
         node.op == Op::Null ||
         (node.op == Op::Integrate && node.inputs[0].lifetime != Lifetime::Live);
}

// Whether all that it makes of an item has left it before the next item comes, so that its results
// can carry that item's position.
bool streams(const Node& node) {
  return node.inputs.size() == 1 && (info(node.op).has(kStateless) || does_no_work(node));
}

// |(k, ...)| (k, ...)
bool keeps_first_field(const Function& function) {
  const Pattern& param = function.params[0];
  const Expr& body = function.body;
  return param.kind == PatternKind::Record && !param.parts.empty() &&
         param.parts[0].kind == PatternKind::Bind && body.kind == ExprKind::Record &&
         !body.args.empty() && body.args[0].kind == ExprKind::Local &&
         body.args[0].index == param.parts[0].index;
}

// The units of placement, feeders first: a loop, even one through defer_tick(), or a timeline
// region, or else one node.
std::vector<Component> placement_units(const Program& program) {
  Program outline;
  for (const Node& node : program.nodes)
    outline.nodes.add({.inputs = node.inputs, .outputs = node.outputs});
  for (const NodeId id : program.nodes.ids()) {
    for (const Input& input : program.nodes[id].inputs) {
      // Times and ranks mean nothing on another instance.
      if (!input.from || (!program[input.from].time && !program[input.from].ranked)) continue;
      outline.nodes[id].outputs.resize(std::max<size_t>(outline.nodes[id].outputs.size(), 1));
      outline.nodes[input.from.node].inputs.push_back({{id, 0}});
    }
  }
  return Graph(outline, NodeMap<bool>(program.nodes.size())).components();
}

class Placer {
 public:
  Placer(const Program& program, const UnsealedPorts& unsealed)
      : program_(program),
        unsealed_(unsealed),
        graph_(program),
        purity_(program),
        demands_(program, graph_, purity_),
        waits_for_end_(waits_for_end(program)),
        ordered_(program.nodes.size()),
        keys_(program.nodes.size()),
        result_{
            NodeMap<Home>(program.nodes.size()), NodeMap<std::string>(program.nodes.size()), {}} {
    for (const Node& node : program.nodes)
      result_.ports.add(std::vector<Crossing>(node.inputs.size()));
  }

  Placement run() && {
    for (const Component& unit : placement_units(program_)) {
      for (const NodeId id : unit.nodes) ordered_[id] = has_order(id, unit);
      Home home = unit.is_cycle ? home_of_loop(unit) : home_of(unit.nodes[0]);
      for (const NodeId id : unit.nodes) result_.homes[id] = home;
      for (const NodeId id : unit.nodes) home.stage = std::max(home.stage, route_inputs(id));
      for (const NodeId id : unit.nodes) result_.homes[id] = home;
      if (home.sharded) keys_[unit.nodes[0]] = output_key(unit.nodes[0]);
    }
    return std::move(result_);
  }

 private:
  const Node& node(NodeId id) const { return program_.nodes[id]; }
  NodeId feeder(Port port) const { return node(port.node).inputs[port.index].from.node; }
  bool is_wide(Id<Part> part) const { return part && program_.parts[part].instances > 1; }

  // Whether the order in which a tick's items leave the node may be a promised one.
  bool has_order(NodeId id, const Component& unit) const {
    const Node& n = node(id);
    if (n.outputs.empty() || n.outputs[0].delivery == Delivery::Signed || graph_.in_cycle(id))
      return false;
    // What is stored comes out tick by tick, and deletions come out of changes() first.
    const bool stores =
        (n.op == Op::Replay || n.op == Op::Seal) && n.inputs[0].lifetime == Lifetime::Static;
    if (stores || n.op == Op::Changes || n.op == Op::Chain || n.op == Op::Align) return true;
    if (info(n.op).order != OutputOrder::Keeps) return info(n.op).order == OutputOrder::Makes;
    return unit.is_cycle ||
           std::ranges::any_of(n.inputs, [&](const Input& in) { return ordered_[in.from.node]; });
  }
  bool order_matters(Port port) const {
    return ordered_[feeder(port)] && demands_.of(port).order && !unsealed_.contains(port);
  }
  bool order_matters(NodeId id) const { return ordered_[id] && demands_.of(id).order; }

  bool touches_outside(NodeId id) const {
    const Op op = node(id).op;
    return reads_input(op) || op == Op::SourceInterval || op == Op::DestSink ||
           !purity_.of(node(id)).pure();
  }

  Home home_of_loop(const Component& unit) {
    Home home;
    const bool outside =
        std::ranges::any_of(unit.nodes, [&](NodeId id) { return touches_outside(id); });
    const bool timed =
        std::ranges::any_of(unit.nodes, [&](NodeId id) { return node(id).op == Op::Timeline; });
    for (const NodeId id : unit.nodes) {
      if (!home.part && !outside) home.part = node(id).part;
    }
    for (const NodeId id : unit.nodes) {
      if (node(id).part == home.part && !is_wide(home.part)) continue;
      result_.reasons[id] =
          std::string(timed ? "a timeline region" : "a cycle") +
          (outside ? " with an impure closure runs in main" : " runs on one instance");
    }
    return home;
  }

  Home home_of(NodeId id) {
    const Node& n = node(id);
    std::string& reason = result_.reasons[id];
    if (touches_outside(id)) {
      if (n.part) reason = "main owns the inputs, the outputs, the clock and every impure closure";
      return {};
    }
    if (does_no_work(n) && !unsealed_.contains({id, 0})) {
      const Home& before = result_.homes[feeder({id, 0})];
      if (before.part != n.part || before.sharded != is_wide(n.part))
        reason = "it does no work, so it stays with its feeder";
      return {before.part, before.sharded};
    }
    if (is_wide(n.part)) reason = why_not_sharded(id);
    return {n.part, is_wide(n.part) && reason.empty()};
  }

  std::string why_not_sharded(NodeId id) const {
    const Node& n = node(id);
    if (n.op == Op::Hopping || n.op == Op::Sessions)
      return "the windows of all keys share one watermark";
    if (need_of(program_, n) == Need::Everything) return "it has no key";
    if (n.op == Op::DeferTick && waits_for_end_)
      return "whether it holds items decides when its stream ends";
    if (order_matters(id) && !streams(n))
      return "the order of its results is promised, and something reads it";
    return "";
  }

  Crossing choose_route(Port port) const {
    const Node& n = node(port.node);
    const Home& to = result_.homes[port.node];
    const Home& from = result_.homes[feeder(port)];
    const bool beside = from.part == to.part && from.sharded == to.sharded;
    if (!to.sharded) return {beside ? Route::Stay : Route::Gather};
    const ShardKey held = keys_[feeder(port)];
    switch (need_of(program_, n)) {
      case Need::EqualKeys: {
        const ShardKey key = key_of_port(n, port.index);
        return beside && held == key ? Crossing{} : Crossing{Route::ByKey, key};
      }
      case Need::EqualItems:
        return beside && held != ShardKey::None ? Crossing{}
                                                : Crossing{Route::ByKey, ShardKey::Whole};
      default:
        if (beside) return {};
        // An item's deletion must not overtake its insertion by another way.
        if (program_[n.inputs[port.index].from].delivery == Delivery::Signed)
          return {Route::ByKey, ShardKey::Whole};
        return {Route::Deal};
    }
  }

  // Gives the earliest stage that the node's inputs allow.
  uint32_t route_inputs(NodeId id) {
    uint32_t stage = 0;
    for (uint32_t index = 0; index < node(id).inputs.size(); ++index) {
      const Port port = {id, index};
      if (!feeder(port)) continue;
      const Home& from = result_.homes[feeder(port)];
      Crossing& crossing = result_.ports[id][index] = choose_route(port);
      stage = std::max(stage, from.stage + (crossing.route == Route::Stay ? 0 : 1));
      if (crossing.route == Route::Stay) continue;
      if (const auto found = unsealed_.find(port); found != unsealed_.end()) {
        crossing.sealed = false;
        crossing.metadata = found->second;
      } else if (order_matters(port) && (from.sharded || crossing.route == Route::Deal)) {
        crossing.metadata = Metadata::Positions;
      }
    }
    return stage;
  }

  // By what the items that reach a sharded node are spread.
  ShardKey arriving_key(Port port) const {
    const Crossing& crossing = result_.ports[port.node][port.index];
    return crossing.route == Route::Stay ? keys_[feeder(port)] : crossing.key;
  }

  ShardKey output_key(NodeId id) const {
    const Node& n = node(id);
    const ShardKey in = arriving_key({id, 0});
    switch (n.op) {
      case Op::Integrate:
        return in == ShardKey::First ? ShardKey::Whole : ShardKey::None;
      case Op::Changes:
        return in == ShardKey::Whole ? ShardKey::First : ShardKey::None;
      case Op::Map:
        return in == ShardKey::First && keeps_first_field(program_.functions[n.functions[0]])
                   ? in
                   : ShardKey::None;
      case Op::Union:
        for (uint32_t port = 1; port < n.inputs.size(); ++port) {
          if (arriving_key({id, port}) != in) return ShardKey::None;
        }
        return in;
      case Op::Filter:
      case Op::Partition:
      case Op::Weigh:
        return in;
      default:
        return info(n.op).has(kStateless) ? ShardKey::None : in;
    }
  }

  const Program& program_;
  const UnsealedPorts& unsealed_;
  const Graph graph_;
  const Purity purity_;
  const Demands demands_;
  const bool waits_for_end_;
  NodeMap<bool> ordered_;
  NodeMap<ShardKey> keys_;  // By what the outputs of a sharded node are spread.
  Placement result_;
};

}  // namespace

Placement place_operators(const Program& program, const UnsealedPorts& unsealed) {
  return Placer(program, unsealed).run();
}

}  // namespace frozen
