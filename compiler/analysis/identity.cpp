#include "compiler/analysis/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "compiler/ir/own_lattices.h"

namespace hfc {
namespace {

// Hashes a node by itself: its operator, types and functions.
class NodeHasher {
 public:
  explicit NodeHasher(const Program& program) : program_(program) {
    const std::map<TypeId, FunctionId> merges = merge_functions(program);
    for (const TypeId id : program.types.ids()) {
      const Type& type = program.types[id];
      Hasher hash;
      hash.add(std::string(type_kind_name(type.kind)) + type.digits.spell());
      for (const std::string& label : type.labels) hash.add(label);
      for (const TypeId part : type.parts) hash.add(types_[part]);
      types_.add(hash.result());
      std::vector<FunctionId> inside;
      if (merges.contains(id)) inside.push_back(merges.at(id));
      for (const TypeId part : type.parts) {
        for (const FunctionId merge : merges_inside_[part]) {
          if (std::ranges::count(inside, merge) == 0) inside.push_back(merge);
        }
      }
      merges_inside_.add(std::move(inside));
    }
  }

  uint64_t operator()(const Node& node) {
    hash_ = {};
    numbers_.clear();
    functions_.clear();
    hash_.add(info(node.op).name);
    if (reads_input(node.op)) hash_.add(program_.inputs[node.stream].name);
    if (node.op == Op::DestSink) hash_.add(program_.outputs[node.stream].name);
    if (node.op == Op::Send || node.op == Op::Receive) hash_.add(node.stream);
    for (const Output& output : node.outputs) {
      add_type(output.type);
      if (output.delivery != Delivery::Items) hash_.add(static_cast<uint64_t>(output.delivery));
    }
    for (const uint32_t column : node.columns) hash_.add(column);
    if (node.in_rule) hash_.add("rule");
    if (node.join) add_shape(*node.join);
    if (node.aggregation) {
      for (const AggregateCall& call : node.aggregation->calls) {
        hash_.add(kAggregateNames[static_cast<size_t>(call.kind)]);
        if (program_.delivered) hash_.add(static_cast<uint64_t>(call.precision));
      }
    }
    for (const FunctionId function : functions_of(node)) mention(function);
    for (size_t i = 0; i < functions_.size(); ++i) add_body(program_.functions[functions_[i]]);
    return hash_.result();
  }

 private:
  // Functions are numbered as they are met.
  void mention(FunctionId id) {
    const auto [at, added] = numbers_.try_emplace(id, functions_.size());
    if (added) functions_.push_back(id);
    hash_.add(at->second);
  }

  void add_type(TypeId type) {
    hash_.add(type ? types_[type] : 0);
    if (!type) return;
    for (const FunctionId merge : merges_inside_[type]) mention(merge);
  }

  void add_shape(const JoinShape& join) {
    const auto add = [&](const JoinColumns& columns) {
      hash_.add(columns.size());
      for (const JoinColumn column : columns) hash_.add(column.input).add(column.index);
    };
    hash_.add(static_cast<uint64_t>(join.method)).add(join.equal.size());
    for (const JoinColumns& equal : join.equal) add(equal);
    for (const JoinCondition& condition : join.conditions) add(condition.columns);
    add(join.result);
  }

  void add_literal(const Literal& literal) {
    if (const auto* text = std::get_if<std::string>(&literal)) hash_.add(*text);
    if (const auto* real = std::get_if<double>(&literal)) hash_.add(std::bit_cast<uint64_t>(*real));
    if (const auto* integer = std::get_if<int64_t>(&literal)) hash_.add(*integer);
  }

  void add_patterns(const std::vector<Pattern>& patterns) {
    hash_.add(patterns.size());
    for (const Pattern& pattern : patterns) {
      hash_.add(static_cast<uint64_t>(pattern.kind)).add(pattern.index);
      add_literal(pattern.literal);
      add_patterns(pattern.parts);
    }
  }

  void add_body(const Function& function) {
    if (!function.header.empty()) hash_.add(function.name);
    add_patterns(function.params);
    walk(function.body, [&](const Expr& expr) {
      hash_.add(static_cast<uint64_t>(expr.kind));
      add_type(expr.type);
      if (expr.kind == ExprKind::Global) {
        const Global& global = program_.globals[expr.index];
        hash_.add(global.is_param ? global.name : "");
        mention(global.value);
      } else if (expr.kind == ExprKind::Call) {
        mention(FunctionId(expr.index));
      } else {
        hash_.add(expr.index);
      }
      hash_.add(builtin_name(expr.builtin)).add(expr.args.size());
      add_literal(expr.literal);
      add_patterns(expr.patterns);
    });
  }

  const Program& program_;
  Store<uint64_t, Type> types_;
  Store<std::vector<FunctionId>, Type> merges_inside_;
  Hasher hash_;
  std::map<FunctionId, size_t> numbers_;
  std::vector<FunctionId> functions_;
};

// Mixes into each hash of a component those of its neighbours. In a cycle that repeats for as long
// as it tells more nodes apart; each node then also gets the hash of the whole cycle.
template <class Neighbours>
void spread_through(const Component& component, NodeMap<uint64_t>& hashes,
                    const Neighbours& neighbours) {
  std::vector<uint64_t> next(component.nodes.size());
  for (size_t classes = 0;;) {
    for (size_t i = 0; i < next.size(); ++i) {
      const NodeId id = component.nodes[i];
      next[i] = Hasher().add(hashes[id]).add_in_any_order(neighbours(id)).result();
    }
    for (size_t i = 0; i < next.size(); ++i) hashes[component.nodes[i]] = next[i];
    if (!component.is_cycle) return;
    const size_t before = std::exchange(classes, std::set(next.begin(), next.end()).size());
    if (classes <= before) break;
  }
  const uint64_t cycle = Hasher().add_in_any_order(next).result();
  for (const NodeId id : component.nodes) hashes[id] = Hasher().add(hashes[id]).add(cycle).result();
}

}  // namespace

Identities identify(const Program& program, const NodeMap<uint64_t>& marks) {
  const Graph graph = graph_across_ticks(program);
  // A union's ports are numbered in the order of the lines that feed it.
  const auto link = [&](uint64_t neighbour, Port port) {
    const Node& reader = program.nodes[port.node];
    const Input& input = reader.inputs[port.index];
    return Hasher()
        .add(neighbour)
        .add(input.from.port)
        .add(reader.op == Op::Union ? 0 : port.index)
        .add(static_cast<uint64_t>(input.lifetime) | input.distinct << 2 | input.integrates << 3 |
             input.negated << 4)
        .result();
  };

  NodeHasher hash_alone(program);
  NodeMap<uint64_t> upstream;
  for (const NodeId id : program.nodes.ids()) {
    const uint64_t alone = hash_alone(program.nodes[id]);
    upstream.add(marks.size() == 0 ? alone : Hasher().add(alone).add(marks[id]).result());
  }
  for (const Component& component : graph.components()) {
    spread_through(component, upstream, [&](NodeId id) {
      std::vector<uint64_t> feeders;
      for (uint32_t port = 0; port < program.nodes[id].inputs.size(); ++port) {
        if (const Edge from = program.nodes[id].inputs[port].from)
          feeders.push_back(link(upstream[from.node], {id, port}));
      }
      return feeders;
    });
  }
  NodeMap<uint64_t> both_ways = upstream;
  for (auto component = graph.components().rbegin(); component != graph.components().rend();
       ++component) {
    spread_through(*component, both_ways, [&](NodeId id) {
      std::vector<uint64_t> readers;
      for (const Port port : graph.readers_of(id))
        readers.push_back(link(both_ways[port.node], port));
      return readers;
    });
  }

  Identities identities;
  for (const NodeId id : program.nodes.ids())
    identities.nodes.push_back({id, fmt::format("{:016x}", upstream[id])});
  std::ranges::stable_sort(identities.nodes, {},
                           [&](const NodeIdentity& each) { return both_ways[each.node]; });
  identities.whole = fmt::format(
      "{:016x}", Hasher().add_in_any_order({both_ways.begin(), both_ways.end()}).result());
  return identities;
}

}  // namespace hfc
