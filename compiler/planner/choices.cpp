#include "compiler/planner/choices.h"

#include <algorithm>

#include "compiler/analysis/families.h"

namespace hfc::planner {
namespace {

// Whether items that reach the operator leave it in a later round of a cycle. On a timeline that
// round is part of their time, which only a reduction moves on.
bool takes_a_round(const Node& node) {
  if (!node.outputs.empty() && node.outputs[0].time) {
    return node.op == Op::Unique || is_merge(node.op);
  }
  return !info(node.op).has(kStateless) && family(node.op) != Family::Persist;
}

bool hands_rows_on(const Node& node) {
  return info(node.op).has(kStateless) && node.op != Op::Union;
}

}  // namespace

Choices::Choices(const Program& program, const Graph& graph, const NodeMap<uint64_t>& identities)
    : program_(program),
      graph_(graph),
      queues_(program.nodes.size()),
      exclusive_(exclusive_edges(program, graph)),
      region_of_(program.nodes.size()),
      regions_(1) {
  place_queues();
  find_regions(identities);
}

void Choices::place_queues() {
  NodeMap<bool> holds_items, ends_chain;
  for (const Node& node : program_.nodes) {
    holds_items.add(takes_a_round(node));
    ends_chain.add(!node.join && !hands_rows_on(node));
  }
  const Graph direct(program_, holds_items), chains(program_, ends_chain);
  for (const NodeId id : program_.nodes.ids()) {
    queues_[id] = program_.nodes[id].op == Op::Union && direct.in_cycle(id);
    in_loop_of_joins_.add(chains.in_cycle(id));
  }
}

// A region is connected by timed edges. Region 0 stands for none.
void Choices::find_regions(const NodeMap<uint64_t>& identities) {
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
  for (std::vector<NodeId>& region : regions_) {
    std::ranges::sort(region, {}, [&](NodeId id) { return identities[id]; });
  }
}

std::optional<uint32_t> Choices::streaming_port(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (node.op == Op::Chain) return 1;
  if (node.op == Op::AsofJoin && node.outputs[0].delivery == Delivery::Items) return 0;
  if (node.op == Op::Sieve && !graph_.in_cycle(id)) return 0;
  if (!node.join || node.outputs[0].time || node.in_rule) return std::nullopt;
  // A side that is forgotten after the tick need not be kept at all if the others come first.
  for (uint32_t port = 0; port < node.inputs.size(); ++port) {
    const Input& input = node.inputs[port];
    if (input.lifetime != Lifetime::Tick || input.distinct || input.negated) continue;
    const bool waits = is_lookup_join(node) ? graph_.same_cycle(id, node.inputs[1 - port].from.node)
                                            : graph_.in_cycle(id);
    if (!waits) return port;
  }
  return std::nullopt;
}

bool Choices::follows_at_once(Port port) const {
  const Node& join = program_.nodes[port.node];
  if (!is_lookup_join(join) || join.outputs[0].delivery == Delivery::Signed ||
      streaming_port(port.node) || in_loop_of_joins_[port.node]) {
    return false;
  }
  const Node* feeder = &program_.nodes[join.inputs[port.index].from.node];
  while (hands_rows_on(*feeder)) feeder = &program_.nodes[feeder->inputs[0].from.node];
  return family(feeder->op) == Family::Join || feeder->op == Op::Sieve;
}

bool Choices::scans_feeder(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (family(node.op) != Family::Replay) return false;
  const Node& feeder = program_.nodes[node.inputs[0].from.node];
  return is_reduction(feeder.op) && feeder.inputs[0].lifetime == Lifetime::Static;
}

// Whether a project hands its items as they are to a join's port, as keys without a value.
bool Choices::is_all_key(const Node& project, Port port) const {
  const Columns all = all_columns(program_.types, program_[project.inputs[0].from].type);
  return project.columns == all &&
         key_columns(program_, program_.nodes[port.node], port.index) == all;
}

std::optional<Port> Choices::shared_with(NodeId unique) const {
  const Node& node = program_.nodes[unique];
  if (node.op != Op::Unique || node.outputs[0].delivery == Delivery::Items ||
      node.outputs[0].time) {
    return std::nullopt;
  }
  for (const Port project : graph_.readers({unique, 0})) {
    if (program_.nodes[project.node].op != Op::Project) continue;
    for (const Port port : graph_.readers({project.node, 0})) {
      const Node& join = program_.nodes[port.node];
      // The other side must come from outside, so that the join has just one such port.
      if (is_lookup_join(join) && !negates(join) && graph_.same_cycle(unique, port.node) &&
          !graph_.same_cycle(unique, join.inputs[1 - port.index].from.node) &&
          join.outputs[0].delivery != Delivery::Items &&
          is_all_key(program_.nodes[project.node], port)) {
        return port;
      }
    }
  }
  return std::nullopt;
}

NodeId Choices::shared_unique(Port port) const {
  const Node& project = program_.nodes[program_.nodes[port.node].inputs[port.index].from.node];
  if (project.op != Op::Project) return {};
  const NodeId unique = project.inputs[0].from.node;
  return shared_with(unique) == port ? unique : NodeId();
}

std::vector<NodeId> Choices::deciders_of_end(Port port) const {
  std::vector<NodeId> found = upstream(program_, program_.nodes[port.node].inputs[port.index].from);
  std::erase_if(found, [&](NodeId id) {
    const Op op = program_.nodes[id].op;
    return !reads_input(op) && op != Op::SourceInterval && op != Op::Receive && op != Op::DeferTick;
  });
  return found;
}

}  // namespace hfc::planner
