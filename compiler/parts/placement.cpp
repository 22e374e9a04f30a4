#include "compiler/parts/placement.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/analysis/demand.h"
#include "compiler/analysis/signature.h"

namespace hfc {
namespace {

// Which items must meet on one instance.
enum class Need : uint8_t { Nothing, EqualItems, EqualKeys, Everything };

Need need_of(const plan::Store& store) {
  using enum plan::StoreKind;
  switch (store.kind) {
    // clang-format off
    case Rows: case Probes: case Absent: case Facts: case Groups: case Rolling: case ByTime:
    case Matched:
      return store.key.empty() ? Need::Everything : Need::EqualKeys;
    case Set: case Counts: case Sums: case Changes:
      return Need::EqualItems;
    case Deferred:
      return store.weight.counted ? Need::EqualItems : Need::Nothing;
    case Log: case Flag: case Waiting: case Queue: case Transit:
      return Need::Nothing;
    case Relation: case Unmatched: case Keys: case Versions: case Accumulator: case Counter:
    case Buffer: case Sorter: case Expiring: case Hopping: case Sessions: case Align: case Region:
    case History: case Tuples:
      break;
      // clang-format on
  }
  return Need::Everything;
}

// What each operator's stores need, and the columns by which they are found, for each port.
struct Needs {
  Need need = Need::Nothing;
  std::vector<Columns> keys = {};
  bool has_store = false;
  bool has_split_store = false;  // Among the workers of one process.

  const Columns& key(size_t port) const { return keys[std::min(port, keys.size() - 1)]; }
};

NodeMap<Needs> needs_of(const Program& program, const plan::Dataflow& whole) {
  NodeMap<Needs> all;
  for (const Node& node : program.nodes)
    all.add({node.inputs.empty() ? Need::Everything : Need::Nothing});
  for (const plan::Store& store : whole.stores) {
    const Need need = need_of(store);
    Needs& needs = all[NodeId(store.origin.index)];
    needs.need = std::max(needs.need, need);
    needs.has_store |= store.kind != plan::StoreKind::Transit;
    needs.has_split_store |= store.split;
    if (need == Need::Nothing) continue;
    needs.keys.push_back(need == Need::EqualItems ? all_columns(program.types, store.row)
                                                  : store.key);
  }
  return all;
}

// Where the columns of a key stand among those that are given. Empty if one is missing.
template <class Column, class Same>
Columns key_among(const Columns& key, const std::vector<Column>& given, const Same& same) {
  Columns found;
  for (const uint32_t column : key) {
    const auto at = std::ranges::find_if(given, [&](Column each) { return same(each, column); });
    if (at == given.end()) return {};
    found.push_back(at - given.begin());
  }
  return found;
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
  Placer(const Program& program, const plan::Dataflow& whole, const UnsealedPorts& unsealed)
      : program_(program),
        whole_(whole),
        unsealed_(unsealed),
        needs_(needs_of(program, whole)),
        graph_(program),
        purity_(program),
        demands_(program, graph_, purity_),
        waits_for_end_(waits_for_end(program)),
        ordered_(program.nodes.size()),
        keys_(program.nodes.size()),
        result_{NodeMap<Home>(program.nodes.size()),
                NodeMap<std::string>(program.nodes.size()),
                {},
                NodeMap<bool>(program.nodes.size())} {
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
      if (is_wide(home.part) && (unit.is_cycle || family(node(unit.nodes[0]).op) == Family::Window))
        make_team(unit);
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

  void make_team(const Component& unit) {
    const auto is_split = [&](NodeId id) { return needs_[id].has_split_store; };
    if (std::ranges::none_of(unit.nodes, is_split)) return;
    for (const NodeId id : unit.nodes) {
      const std::string& why_not = whole_.origins[plan::OriginId(id.index)].why_not_shared;
      result_.teamed[id] = is_split(id) || (why_not.empty() && !needs_[id].has_store);
      result_.reasons[id] = result_.teamed[id]
                                ? "instance 0 takes its input, and shares out its keys"
                            : why_not.empty() ? "it stays with its feeder"
                                              : why_not;
    }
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
    if (family(n.op) == Family::Window) return "the windows of all keys share one watermark";
    if (needs_[id].need == Need::Everything) return "it has no key";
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
    const Columns& held = keys_[feeder(port)];
    const Needs& needs = needs_[port.node];
    if (needs.need != Need::Nothing) {
      const Columns& key = needs.key(port.index);
      // Any of an item's columns bring equal items together.
      const bool meet = needs.need == Need::EqualKeys
                            ? held == key
                            : !held.empty() && std::ranges::max(held) < key.size();
      return beside && meet ? Crossing{} : Crossing{Route::ByKey, key};
    }
    if (beside) return {};
    // An item's deletion must not overtake its insertion by another way.
    const Output& edge = program_[n.inputs[port.index].from];
    if (edge.delivery != Delivery::Signed) return {Route::Deal};
    return {Route::ByKey, all_columns(program_.types, edge.type)};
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
  const Columns& arriving_key(Port port) const {
    const Crossing& crossing = result_.ports[port.node][port.index];
    return crossing.route == Route::Stay ? keys_[feeder(port)] : crossing.key;
  }

  Columns output_key(NodeId id) const {
    const Node& n = node(id);
    const Columns& in = arriving_key({id, 0});
    for (uint32_t port = 1; port < n.inputs.size() && info(n.op).has(kStateless); ++port) {
      if (arriving_key({id, port}) != in) return {};
    }
    if (n.op == Op::Project) return key_among(in, n.columns, std::equal_to<>());
    if (n.join) {
      return key_among(in, n.join->result, [&](JoinColumn given, uint32_t column) {
        return llvm::any_of(n.join->equal, [&](const JoinColumns& equal) {
          return equal[0].index == column && llvm::is_contained(equal, given);
        });
      });
    }
    // These two keep the columns of an item's first field where they are.
    if (n.op == Op::Integrate ||
        (n.op == Op::Map && keeps_first_field(program_.functions[n.functions[0]]))) {
      const TypeId item = program_[n.inputs[0].from].type;
      return key_among(in, field_columns(program_.types, item, 0), std::equal_to<>());
    }
    const PerItem per_item = info(n.op).per_item;
    const bool changes_items = per_item == PerItem::Give ? n.op == Op::Map
                                                         : !info(n.op).has(kKeepsSet) ||
                                                               per_item == PerItem::RouteByVariant;
    return changes_items ? Columns() : in;
  }

  const Program& program_;
  const plan::Dataflow& whole_;
  const UnsealedPorts& unsealed_;
  const NodeMap<Needs> needs_;
  const Graph graph_;
  const Purity purity_;
  const Demands demands_;
  const bool waits_for_end_;
  NodeMap<bool> ordered_;
  NodeMap<Columns> keys_;  // By which the outputs of a sharded node are spread, if by any.
  Placement result_;
};

}  // namespace

Placement place_operators(const Program& program, const plan::Dataflow& whole,
                          const UnsealedPorts& unsealed) {
  return Placer(program, whole, unsealed).run();
}

}  // namespace hfc
