#include "compiler/codegen/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "compiler/analysis/families.h"
#include "compiler/analysis/sharding.h"
#include "compiler/analysis/signature.h"
#include "compiler/analysis/state.h"

namespace hfc {
namespace {

// Its ASCII letters and digits, with single underscores between words.
std::string identifier_from(std::string_view name) {
  std::string kept;
  for (const char c : name) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (letter || (c >= '0' && c <= '9' && !kept.empty())) {
      kept += c;
    } else if (!kept.empty() && kept.back() != '_') {
      kept += '_';
    }
  }
  if (kept.ends_with('_')) kept.pop_back();
  return kept;
}

// Whether items that reach the operator leave it in a later round of a cycle. On a timeline that
// round is part of their time, which only a reduction moves on.
bool takes_a_round(const Node& node) {
  if (!node.outputs.empty() && node.outputs[0].time)
    return node.op == Op::Unique || is_merge(node.op);
  return !info(node.op).has(kStateless) && node.op != Op::Persist && node.op != Op::Added;
}

// Whether a map that gives pairs is map(|x| (x, ())).
bool makes_key(const Program& program, const Node& node) {
  const Function& function = program.functions[node.functions[0]];
  const Expr& body = function.body;
  return function.params[0].kind == PatternKind::Bind && body.kind == ExprKind::Record &&
         body.args[0].kind == ExprKind::Local && body.args[1].kind == ExprKind::Record &&
         body.args[1].args.empty();
}

}  // namespace

Plan::Plan(const Program& program)
    : program_(program),
      graph_(program),
      shardable_(shardable_nodes(program, graph_)),
      queues_(program.nodes.size()),
      exclusive_(exclusive_edges(program, graph_)),
      region_of_(program.nodes.size()),
      regions_(1) {
  choose_names();
  place_queues();
  find_regions();
  schedule();
}

void Plan::choose_names() {
  std::map<std::string, size_t> uses;
  for (const Node& node : program_.nodes) {
    std::string_view label = node.name;
    if (reads_input(node.op)) {
      label = program_.inputs[node.stream].name;
    }
    if (node.op == Op::DestSink) label = program_.outputs[node.stream].name;
    std::string name = identifier_from(label);
    if (name.empty()) name = fmt::format("line{}", node.range.line);
    name += fmt::format("_{}", info(node.op).name);
    const size_t count = ++uses[name];
    names_.add(count == 1 ? name : fmt::format("{}{}", name, count));
  }
}

void Plan::place_queues() {
  NodeMap<bool> holds_items;
  for (const Node& node : program_.nodes) holds_items.add(takes_a_round(node));
  const Graph direct(program_, holds_items);
  for (const NodeId id : program_.nodes.ids()) {
    queues_[id] = program_.nodes[id].op == Op::Union && direct.in_cycle(id);
  }
}

// A region is connected by timed edges. Region 0 stands for none.
void Plan::find_regions() {
  for (const NodeId start : program_.nodes.ids()) {
    if (program_.nodes[start].op != Op::Timeline) continue;
    std::vector<NodeId> work;
    const auto reach = [&](NodeId id) {
      if (std::exchange(region_of_[id], regions_.size() - 1) == 0) work.push_back(id);
    };
    if (region_of_[start] == 0) {
      regions_.emplace_back();
      reach(start);
    }
    regions_[region_of_[start]].push_back(start);
    while (!work.empty()) {
      const NodeId id = work.back();
      work.pop_back();
      const Node& node = program_.nodes[id];
      for (const Input& input : node.inputs) {
        if (input.from && program_[input.from].time) reach(input.from.node);
      }
      for (uint32_t port = 0; port < node.outputs.size() && node.outputs[0].time; ++port) {
        for (const Port reader : graph_.readers({id, port})) reach(reader.node);
      }
    }
  }
}

std::optional<uint32_t> Plan::gate(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (node.op == Op::Chain) return 0;
  if (node.op == Op::AsofJoin) return 1;
  if (node.op == Op::Sieve && !graph_.in_cycle(id)) return 1;
  if ((!is_join(node.op) && !is_negation(node.op)) || is_set_join(node.op)) return std::nullopt;
  if (node.outputs[0].time) return std::nullopt;
  // A side that is forgotten after the tick need not be kept at all if the other comes first.
  for (const uint32_t probe : {0U, 1U}) {
    const Input& input = node.inputs[probe];
    const bool can_probe =
        input.lifetime == Lifetime::Tick && !input.distinct && (probe == 0 || is_join(node.op));
    if (can_probe && !graph_.same_cycle(id, node.inputs[1 - probe].from.node)) return 1 - probe;
  }
  return std::nullopt;
}

std::optional<uint32_t> Plan::probing_port(NodeId id) const {
  const Node& node = program_.nodes[id];
  return node.op == Op::MultiJoin && !graph_.in_cycle(id) ? first_tick_port(node) : std::nullopt;
}

bool Plan::scans_feeder(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (node.op != Op::Replay && node.op != Op::Seal) return false;
  const Node& feeder = program_.nodes[node.inputs[0].from.node];
  return is_reduction(feeder.op) && feeder.inputs[0].lifetime == Lifetime::Static;
}

std::optional<Port> Plan::shared_with(NodeId unique) const {
  const Node& node = program_.nodes[unique];
  if (node.op != Op::Unique || node.outputs[0].delivery == Delivery::Items ||
      node.outputs[0].time) {
    return std::nullopt;
  }
  for (const Port map : graph_.readers({unique, 0})) {
    if (program_.nodes[map.node].op != Op::Map) continue;
    for (const Port port : graph_.readers({map.node, 0})) {
      const Node& join = program_.nodes[port.node];
      // The other side must come from outside, so that the join has just one such port.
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

NodeId Plan::shared_unique(Port port) const {
  const Node& map = program_.nodes[program_.nodes[port.node].inputs[port.index].from.node];
  if (map.op != Op::Map) return {};
  const NodeId unique = map.inputs[0].from.node;
  return shared_with(unique) == port ? unique : NodeId();
}

std::vector<NodeId> Plan::deciders_of_end(Port port) const {
  std::vector<NodeId> found = upstream(program_, program_.nodes[port.node].inputs[port.index].from);
  std::erase_if(found, [&](NodeId id) {
    const Op op = program_.nodes[id].op;
    return !reads_input(op) && op != Op::SourceInterval && op != Op::Receive && op != Op::DeferTick;
  });
  return found;
}

std::vector<Step> Plan::prerequisites(Step step) const {
  const auto turn_of_feeder = [&](NodeId id, size_t port) {
    return Step{Step::Kind::Turn, program_.nodes[id].inputs[port].from.node};
  };
  std::vector<Step> before;
  if (step.kind == Step::Kind::Gate) {
    const std::optional<uint32_t> probing = probing_port(step.node);
    for (uint32_t port = 0; port < program_.nodes[step.node].inputs.size(); ++port) {
      if (probing ? port != probing : port == gate(step.node)) {
        before.push_back(turn_of_feeder(step.node, port));
      }
    }
    return before;
  }
  for (const NodeId id : graph_.components()[graph_.component_index(step.node)].nodes) {
    const Node& node = program_.nodes[id];
    if (has_gate(id)) before.push_back({Step::Kind::Gate, id});
    // Which changes are complete depends on every frontier of the region.
    for (const NodeId timeline : node.op == Op::Changes ? timelines(id) : regions_[0]) {
      if (!std::ranges::binary_search(upstream(program_, {timeline, 0}), id)) {
        before.push_back({Step::Kind::Turn, timeline});
      }
    }
    for (uint32_t port = 0; port < node.inputs.size() && !defers(node.op); ++port) {
      if (!node.inputs[port].from) continue;
      before.push_back(turn_of_feeder(id, port));
      if (!waits_for_end(node) || (node.op == Op::Timeline && port == 0)) continue;
      // Whether a defer_tick() holds items is known only once its own input is complete.
      for (const NodeId decider : deciders_of_end({id, port})) {
        const bool is_defer = defers(program_.nodes[decider].op);
        before.push_back(is_defer ? turn_of_feeder(decider, 0) : Step{Step::Kind::Turn, decider});
      }
    }
  }
  return before;
}

// Gates come as early as they can: until one opens, the other port's items pile up in memory.
void Plan::schedule() {
  std::vector<std::pair<Step, bool>> stack;  // With whether its prerequisites are on the stack.
  for (const Step::Kind kind : {Step::Kind::Turn, Step::Kind::Gate}) {
    for (size_t i = program_.nodes.size(); i-- > 0;) {
      if (kind == Step::Kind::Turn || has_gate(NodeId(i)))
        stack.push_back({{kind, NodeId(i)}, false});
    }
  }
  std::set<std::pair<Step::Kind, size_t>> visited;
  while (!stack.empty()) {
    const auto [step, expanded] = stack.back();
    stack.pop_back();
    const bool is_turn = step.kind == Step::Kind::Turn;
    if (expanded) {
      steps_.push_back(step);
    } else if (visited
                   .emplace(step.kind,
                            is_turn ? graph_.component_index(step.node) : step.node.index)
                   .second) {
      stack.emplace_back(step, true);
      const std::vector<Step> before = prerequisites(step);
      std::for_each(before.rbegin(), before.rend(), [&](Step s) { stack.emplace_back(s, false); });
    }
  }
}

}  // namespace hfc
