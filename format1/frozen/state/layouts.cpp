#include "format1/frozen/state/layouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/graph.h"
#include "format1/frozen/analysis/sharding.h"
#include "format1/frozen/analysis/state.h"

namespace frozen {
namespace {

using Spellings = std::vector<std::string>;

std::string applied(std::string_view name, const Spellings& arguments) {
  return fmt::format("{}<{}>", name, fmt::join(arguments, ","));
}

// Whether a map that gives pairs is map(|x| (x, ())).
bool makes_key(const Program& program, const Node& map) {
  const Function& function = program.functions[map.functions[0]];
  const Expr& body = function.body;
  return function.params[0].kind == PatternKind::Bind && body.kind == ExprKind::Record &&
         body.args[0].kind == ExprKind::Local && body.args[1].kind == ExprKind::Record &&
         body.args[1].args.empty();
}

class Layouts {
 public:
  explicit Layouts(const Program& program)
      : program_(program), graph_(program), shardable_(shardable_nodes(program, graph_)) {}

  std::vector<SavedMember> run() && {
    for (const NodeId id : program_.nodes.ids()) {
      id_ = id;
      if (!node().inputs.empty() && !node().outputs.empty()) add_operator();
    }
    return std::move(members_);
  }

  std::vector<NodeId> key_makers() const {
    std::vector<NodeId> maps;
    for (const NodeId id : program_.nodes.ids()) {
      if (const std::optional<Port> port = shared_with(id))
        maps.push_back(program_.nodes[port->node].inputs[port->index].from.node);
    }
    return maps;
  }

 private:
  // What happens to a group's rows, which decides the accumulators.
  enum class Mode : uint8_t { Adding, Merging, Retracting, Sliding };

  const Node& node() const { return program_.nodes[id_]; }
  const Output& in(size_t port = 0) const { return program_[node().inputs[port].from]; }
  const Output& out() const { return node().outputs[0]; }
  static bool has_weight(const Output& edge) { return edge.delivery == Delivery::Signed; }
  bool lasts(size_t port = 0) const { return node().inputs[port].lifetime != Lifetime::Tick; }
  bool any_port_lasts() const {
    return std::ranges::count(node().inputs, Lifetime::Tick, &Input::lifetime) !=
           std::ssize(node().inputs);
  }

  void add(std::string layout) { members_.push_back({id_, std::move(layout)}); }
  void add(std::string_view name, const Spellings& arguments, bool suits_shards = false) {
    const std::string layout = applied(name, arguments);
    add(suits_shards && shardable_[id_] ? applied("Sharded", {layout}) : layout);
  }

  std::string type(TypeId id) const {
    const Type& described = program_.types[id];
    if (is_primitive(described.kind)) return std::string(type_kind_name(described.kind));
    Spellings parts;
    for (const TypeId each : described.parts) parts.push_back(type(each));
    if (described.kind == TypeKind::Struct)
      return applied(fmt::format("Struct{}", id.index), parts);
    if (described.kind == TypeKind::Enum) return applied("Enum", parts);
    return applied(described.kind == TypeKind::Tuple ? "Tuple" : type_kind_name(described.kind),
                   parts);
  }
  std::string part(TypeId record, size_t index) const {
    return type(program_.types.part(record, index));
  }
  TypeId result_of(FunctionId function) const { return program_.functions[function].result; }
  std::string result(size_t function) const { return type(result_of(node().functions[function])); }
  std::string point(TypeId time, bool with_round = false) const {
    const size_t coordinates = std::max<size_t>(program_.types[time].parts.size(), 1);
    return applied("Point", Spellings(coordinates + (with_round ? 1 : 0), "i64"));
  }

  bool is_all_key(size_t port) const {
    return node().op == Op::Difference || (node().op == Op::AntiJoin && port == 1);
  }
  std::string key() const {
    return is_all_key(0) ? type(in().type) : is_keyed(node().op) ? part(in().type, 0) : "Tuple<>";
  }
  std::string value(size_t port = 0) const {
    if (is_all_key(port)) return "Tuple<>";
    return is_keyed(node().op) ? part(in(port).type, 1) : type(in(port).type);
  }
  std::string reduced() const {
    return is_keyed(node().op) ? part(out().type, 1) : type(out().type);
  }

  void add_operator() {
    const Op op = node().op;
    if (op == Op::Chain || info(op).has(kStateless) || op == Op::Persist || op == Op::Added) return;
    if (in().time || op == Op::Timeline || op == Op::AsOf) return add_timed();
    if (is_join(op) || is_negation(op)) return add_join();
    if (is_reduction(op) || is_grow(op) || op == Op::Delta || op == Op::Upsert)
      return add_reduction();
    const std::string item = type(in().type);
    switch (op) {
      case Op::Sieve:
        return add("Sieve", {result(0), item, count_on(in(0)), count_on(in(1))});
      case Op::MultiJoin:
        return add_multi_join();
      case Op::Enumerate:
        if (lasts()) add("i64");
        return;
      case Op::Scan:
        if (lasts()) add(result(0));
        return;
      case Op::ScanKeyed:
        if (lasts()) add("Groups", {key(), result(0)});
        return;
      case Op::DeferTick:
      case Op::DeferTickLazy:
        return add(has_weight(in()) ? "DeferredChanges" : "Deferred", {item});
      case Op::Diff:
        return add("Deferred", {item});
      case Op::Seal:
      case Op::Replay:
        return add_replay();
      case Op::PersistUntil:
        return add("Expiring", {item, type(in(1).type)});
      case Op::Rolling:
        if (lasts()) add("Rolling", {part(in().type, 0), measured(), accumulators(Mode::Sliding)});
        return;
      case Op::Hopping:
      case Op::Sessions:
        return add_window();
      case Op::Align:
        return add("Align", {item, result(0)});
      case Op::AsofJoin:
        if (lasts(1)) add("AsofIndex", {part(in(1).type, 0), result(1), part(in(1).type, 1)});
        return;
      case Op::Integrate:
        if (node().inputs[0].lifetime == Lifetime::Live) add("Integral", {type(out().type)});
        return;
      case Op::Unique:
        return add_unique();
      default:
        return;
    }
  }

  static std::string count_on(const Output& edge) { return has_weight(edge) ? "i64" : "Tuple<>"; }

  // For a unique() whose items are the keys of a join in its cycle, and so live in that join's
  // table: the port that they reach.
  std::optional<Port> shared_with(NodeId unique) const {
    const Node& set = program_.nodes[unique];
    if (set.op != Op::Unique || set.outputs[0].delivery == Delivery::Items || set.outputs[0].time) {
      return std::nullopt;
    }
    for (const Port map : graph_.readers({unique, 0})) {
      if (program_.nodes[map.node].op != Op::Map) continue;
      for (const Port port : graph_.readers({map.node, 0})) {
        const Node& join = program_.nodes[port.node];
        if (is_join(join.op) && is_keyed(join.op) && graph_.same_cycle(unique, port.node) &&
            !graph_.same_cycle(unique, join.inputs[1 - port.index].from.node) &&
            join.outputs[0].delivery != Delivery::Items &&
            makes_key(program_, program_.nodes[map.node])) {
          return port;
        }
      }
    }
    return std::nullopt;
  }

  bool holds_unique(uint32_t port) const {
    const Node& map = program_.nodes[node().inputs[port].from.node];
    return map.op == Op::Map && shared_with(map.inputs[0].from.node) == Port{id_, port};
  }

  // The port of a join whose rows only look up the other side.
  std::optional<uint32_t> probing_port() const {
    if (is_set_join(node().op)) return std::nullopt;
    for (const uint32_t probe : {0U, 1U}) {
      const bool can_probe =
          !lasts(probe) && !node().inputs[probe].distinct && (probe == 0 || is_join(node().op));
      if (can_probe && !graph_.same_cycle(id_, node().inputs[1 - probe].from.node)) return probe;
    }
    return std::nullopt;
  }

  void add_join() {
    if (!any_port_lasts()) return;
    const Op op = node().op;
    const std::optional<uint32_t> probing = probing_port();
    const auto side = [&](uint32_t port) -> std::string {
      if (port == probing) return "Probes";
      if (is_negation(op) && port == 1) return "Absence";
      if (holds_unique(port)) return in(port).ranked ? "Facts" : "Marks";
      return applied(in(port).ranked        ? "RankedRows"
                     : has_weight(in(port)) ? "CountedRows"
                                            : "Rows",
                     {value(port)});
    };
    const auto only_adds = [&](uint32_t port) {
      return !has_weight(in(port)) && !holds_unique(port);
    };
    add("Join", {key(), side(0), side(1)},
        is_join(op) && is_keyed(op) && only_adds(0) && only_adds(1) &&
            (probing || node().inputs[0].lifetime == node().inputs[1].lifetime));
  }

  void add_multi_join() {
    if (!any_port_lasts()) return;
    const std::optional<uint32_t> probing =
        graph_.in_cycle(id_) ? std::nullopt : first_tick_port(node());
    Spellings domains(program_.types[result_of(node().functions[0])].parts.size()), relations;
    for (uint32_t port = 0; port < node().inputs.size(); ++port) {
      Spellings columns;
      for (size_t variable = 0; variable < domains.size(); ++variable) {
        const TypeId held = program_.types.part(result_of(node().functions[port]), variable);
        if (!program_.types.is_unit(held)) columns.push_back(domains[variable] = type(held));
      }
      const std::string rows =
          applied(has_weight(in(port)) ? "CountedRows" : "Rows", {type(in(port).type)});
      relations.push_back(
          applied("Relation", {applied("Tuple", columns), port == probing ? "Probes" : rows}));
    }
    relations.insert(relations.begin(), applied("Tuple", domains));
    add("MultiJoin", relations);
  }

  void add_unique() {
    const std::string item = type(out().type);
    if (has_weight(out()) && !out().ranked) return add("Counts", {item});
    if (shared_with(id_)) return;
    if (out().ranked) return add("RankedUnique", {item});
    if (lasts()) add("Unique", {item}, true);
  }

  // Whether a replay or seal reads its feeder's accumulators in place, instead of a copy.
  bool scans_feeder(NodeId id) const {
    const Node& reader = program_.nodes[id];
    if (reader.op != Op::Replay && reader.op != Op::Seal) return false;
    const Node& feeder = program_.nodes[reader.inputs[0].from.node];
    return is_reduction(feeder.op) && feeder.inputs[0].lifetime == Lifetime::Static;
  }

  void add_replay() {
    if (!scans_feeder(id_) && (has_weight(in()) || lasts())) {
      add(has_weight(in()) ? "Counts" : "Log", {type(in().type)});
    }
    if (node().op == Op::Seal) add("bool");
  }

  bool holds_sequence(TypeId id) const {
    const Type& described = program_.types[id];
    return described.kind == TypeKind::Vec || described.kind == TypeKind::String ||
           std::ranges::any_of(described.parts, [&](TypeId each) { return holds_sequence(each); });
  }

  // Such groups were never split among threads.
  bool retracts_early() const {
    if (is_merge(node().op) || has_weight(in()) || !has_weight(out())) return false;
    const auto is_map = [&](Port reader) { return program_.nodes[reader.node].op == Op::Map; };
    const auto scans = [&](Port reader) { return scans_feeder(reader.node); };
    const auto& readers = graph_.readers({id_, 0});
    const bool tracked =
        !std::ranges::all_of(readers, scans) || node().inputs[0].lifetime == Lifetime::Live;
    return tracked && holds_sequence(program_.types.part(out().type, 1)) &&
           std::ranges::all_of(readers, is_map);
  }

  std::string group_state() const {
    if (node().op == Op::Upsert) return value();
    if (!has_weight(in())) return node().aggregation ? accumulators(Mode::Adding) : reduced();
    return can_retract(node()) ? accumulators(Mode::Retracting) : applied("Map", {value(), "i64"});
  }

  void add_reduction() {
    const Op op = node().op;
    if (out().ranked) return add("RankedGrow", {key(), value()});
    if (!lasts() && op != Op::Delta && op != Op::Upsert) return;
    add("Groups", {key(), group_state()}, is_keyed_reduction(op) && !retracts_early());
  }

  void add_window() {
    add(node().op == Op::Sessions ? "Sessions" : "Hopping",
        {part(in().type, 0), accumulators(Mode::Merging)});
    const auto by_arrival = [](const AggregateCall& call) {
      return call.kind == AggregateKind::First || call.kind == AggregateKind::Last ||
             call.kind == AggregateKind::Collect;
    };
    if (std::ranges::any_of(node().aggregation->calls, by_arrival)) add("u64");  // The rows so far.
    if (graph_.readers({id_, 1}).empty()) add("u64");                            // The late ones.
  }

  // What one row gives to the aggregate calls.
  std::string measured() const {
    std::set<FunctionId> seen;
    Spellings arguments;
    for (const AggregateCall& call : node().aggregation->calls) {
      if (call.argument && seen.insert(call.argument).second)
        arguments.push_back(type(result_of(call.argument)));
    }
    return applied("Record", arguments);
  }

  bool is_optional(FunctionId argument) const {
    return argument && program_.types.kind(result_of(argument)) == TypeKind::Option;
  }

  // The accumulator's name, and a second word where two of that name differ.
  std::pair<std::string, std::string_view> accumulator(const AggregateCall& call, Mode mode) const {
    using enum AggregateKind;
    if (call.kind == Count) return {"Count", ""};
    const bool weighs = mode == Mode::Retracting || mode == Mode::Sliding;
    const TypeId given = result_of(call.argument);
    const TypeId item = is_optional(call.argument) ? program_.types.part(given, 0) : given;
    const auto of_items = [&](std::string_view name) { return applied(name, {type(item)}); };
    const std::string sum = program_.types.kind(item) != TypeKind::F64 ? "WideSum"
                            : weighs                                   ? "ExactSum"
                                                                       : "RealSum";
    const std::string_view word = kAggregateNames[static_cast<size_t>(call.kind)];
    switch (call.kind) {
      case Sum:
        return {sum, ""};
      case Mean:
        return {applied("Mean", {sum}), ""};
      case Variance:
      case Stddev:
        return {weighs ? "ExactVariance" : "Variance", ""};
      case Median:
        return {weighs ? "MovingMedian" : "Median", ""};
      case Any:
      case All:
        return {"Count", word};
      case First:
      case Last:
      case Collect:
        if (mode == Mode::Sliding) return {of_items("SlidingRows"), ""};
        if (mode == Mode::Merging)
          return {of_items(call.kind == Collect ? "CollectByArrival" : "ByArrival"), word};
        return {of_items(call.kind == Collect ? "Collect" : "Best"), word};
      case Min:
      case Max:
        if (mode == Mode::Retracting) return {of_items("Values"), ""};
        return {of_items(weighs ? "SlidingBest" : "Best"), word};
      default:
        if (weighs) return {of_items("Values"), ""};
        return {of_items(call.kind == CountDistinct ? "CountDistinct" : "BestFew"), word};
    }
  }

  // Calls that need the same accumulator over the same argument share it.
  std::string accumulators(Mode mode) const {
    std::set<std::tuple<std::string, std::string_view, FunctionId, FunctionId>> seen;
    Spellings fields;
    const auto take = [&](const AggregateCall& call) {
      const auto [name, word] = accumulator(call, mode);
      const bool every_row = call.kind == AggregateKind::Count && !is_optional(call.argument);
      const FunctionId limit = name.starts_with("BestFew") ? call.limit : FunctionId();
      if (seen.emplace(name, word, every_row ? FunctionId() : call.argument, limit).second)
        fields.push_back(name);
    };
    if (mode == Mode::Retracting) take({});
    std::ranges::for_each(node().aggregation->calls, take);
    return applied("Record", fields);
  }

  // A region is connected by timed edges, and its first timeline() holds what its operators share.
  bool opens_region() const {
    std::set<NodeId> reached = {id_};
    for (std::vector<NodeId> work = {id_}; !work.empty();) {
      const NodeId id = work.back();
      work.pop_back();
      const Node& at = program_.nodes[id];
      if (at.op == Op::Timeline && id < id_) return false;
      const auto reach = [&](NodeId next) {
        if (reached.insert(next).second) work.push_back(next);
      };
      for (const Input& input : at.inputs) {
        if (input.from && program_[input.from].time) reach(input.from.node);
      }
      for (uint32_t port = 0; port < at.outputs.size() && at.outputs[0].time; ++port) {
        for (const Port reader : graph_.readers({id, port})) reach(reader.node);
      }
    }
    return true;
  }

  void add_timed() {
    const Op op = node().op;
    if (op == Op::Enter) return;
    if (op == Op::Changes) return add("TimedChanges", {type(in().type), point(in().time)});
    if (op == Op::AsOf) return add("AsOf", {part(in().type, 0), point(in(1).type)});
    const std::string time = point(out().time, out().ranked);
    if (is_join(op) || is_negation(op)) {
      return add("Join", {key(), applied("TimedRows", {value(0), time}),
                          applied("TimedRows", {value(1), time})});
    }
    if (is_reduction(op)) {
      return add(
          "TimedReduce",
          {key(), value(), applied("Tuple", {applied("Option", {reduced()}), "String"}), time});
    }
    if (op == Op::Timeline && opens_region()) add("Region", {type(out().time), point(out().time)});
    add("TimedThreshold", {type(out().type), point(out().time), time});
  }

  const Program& program_;
  const Graph graph_;
  const NodeMap<bool> shardable_;
  NodeId id_;
  std::vector<SavedMember> members_;
};

}  // namespace

std::vector<SavedMember> saved_members(const Program& program) { return Layouts(program).run(); }

std::vector<NodeId> key_makers(const Program& program) { return Layouts(program).key_makers(); }

}  // namespace frozen
