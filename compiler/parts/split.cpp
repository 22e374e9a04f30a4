#include "compiler/parts/split.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "compiler/analysis/naming.h"
#include "compiler/parts/unsealed.h"
#include "compiler/passes/pipeline.h"
#include "compiler/planner/identity.h"

namespace hfc {
namespace {

class Splitter {
 public:
  explicit Splitter(Split& split)
      : split_(split),
        program_(split.program),
        fragment_of_(program_.nodes.size()),
        copies_(program_.nodes.size()),
        identities_(planner::node_identities(program_, spreads())) {}

  void run() {
    make_fragments();
    for (const NodeId id : program_.nodes.ids()) {
      for (uint32_t index = 0; index < program_.nodes[id].inputs.size(); ++index) {
        if (!program_.nodes[id].inputs[index].from) continue;
        const Edge from = local_edge({id, index});
        nodes_beside(id)[copies_[id]].inputs[index].from = from;
      }
    }
  }

 private:
  Store<Node>& nodes_beside(NodeId id) { return split_.fragments[fragment_of_[id]].nodes; }

  // How each node's items are shared out. State that is shared out in another way is other state.
  NodeMap<uint64_t> spreads() const {
    NodeMap<uint64_t> marks;
    for (const NodeId id : program_.nodes.ids()) {
      const Home& home = split_.placement.homes[id];
      std::vector<uint64_t> routes;
      for (const Crossing& crossing : split_.placement.ports[id]) {
        Hasher route;
        for (const uint32_t column : crossing.key) route.add(column);
        routes.push_back(route.add(static_cast<uint64_t>(crossing.route)).result());
      }
      if (split_.placement.teamed[id]) routes = {Hasher().add("teamed").result()};
      const bool is_spread = home.part && (home.sharded || split_.placement.teamed[id]);
      marks.add(is_spread ? Hasher()
                                .add(program_.parts[home.part].instances)
                                .add_in_any_order(std::move(routes))
                                .result()
                          : 0);
    }
    return marks;
  }

  NodeId add_node(size_t fragment, Node node, NodeId original) {
    Fragment& into = split_.fragments[fragment];
    Hasher identity;
    identity.add(identities_[original]);
    if (!is_placed(node)) identity.add(info(node.op).name).add(node.stream);
    into.identities.add(identity.result());
    into.originals.add(original);
    into.teamed.add(is_placed(node) && split_.placement.teamed[original]);
    return into.nodes.add(std::move(node));
  }

  void make_fragments() {
    std::map<std::pair<uint32_t, Home>, std::vector<NodeId>> by_stage;
    for (const NodeId id : program_.nodes.ids()) {
      const Home& home = split_.placement.homes[id];
      if (is_placed(program_.nodes[id])) by_stage[{home.stage, home}].push_back(id);
    }
    for (const auto& [key, members] : by_stage) {
      split_.fragments.push_back({{}, key.second.part, key.second.sharded});
      for (const NodeId id : members) {
        fragment_of_[id] = split_.fragments.size() - 1;
        copies_[id] = add_node(fragment_of_[id], program_.nodes[id], id);
      }
    }
  }

  // What the port reads within its own fragment.
  Edge local_edge(Port port) {
    const Edge edge = program_.nodes[port.node].inputs[port.index].from;
    const size_t from = fragment_of_[edge.node], to = fragment_of_[port.node];
    const Edge copied = {copies_[edge.node], edge.port};
    if (from == to) return copied;
    const Crossing crossing = split_.placement.ports[port.node][port.index];
    NodeId& receive = receives_[{edge, to, crossing}];
    if (receive) return {receive, 0};

    // Both ends have the producer's place, which warnings about its items name.
    const Node& producer = program_.nodes[edge.node];
    const auto channel = static_cast<uint32_t>(split_.channels.size());
    split_.channels.push_back({from, to, crossing, edge, port});
    add_node(from,
             {.op = Op::Send,
              .range = producer.range,
              .inputs = {{copied}},
              .columns = crossing.key,
              .stream = channel,
              .name = producer.name},
             edge.node);
    receive = add_node(to,
                       {.op = Op::Receive,
                        .range = producer.range,
                        .outputs = {program_[edge]},
                        .stream = channel,
                        .name = producer.name},
                       edge.node);
    return {receive, 0};
  }

  Split& split_;
  const Program& program_;
  NodeMap<size_t> fragment_of_;
  NodeMap<NodeId> copies_;
  const NodeMap<uint64_t> identities_;
  std::map<std::tuple<Edge, size_t, Crossing>, NodeId> receives_;
};

// What is left of a cut has no input, and is planned as an operator that does nothing.
plan::Plan plan_whole(Program program) {
  for (Node& node : program.nodes) {
    if (node.op == Op::Send) node.op = Op::Union;
  }
  return make_plan(program);
}

std::string mention_with_line(const Program& program, NodeId id) {
  const Node& node = program.nodes[id];
  return fmt::format("{}, line {}", mention(program, node), written_at(node).line);
}

}  // namespace

Split split_program(Program program, const SplitOptions& options) {
  std::vector<Metadata> cuts;
  if (options.uncoordinated) cuts = cut_unsealed_edges(program);
  for (const Pass& pass : pipeline(options.optimize)) pass.run(program);
  const UnsealedPorts unsealed = join_unsealed_edges(program, cuts);
  Split split{std::move(program), {}, {}, {}};
  split.placement =
      place_operators(split.program, plan_whole(split.program).dataflows[0], unsealed);
  Splitter(split).run();
  return split;
}

plan::Plan plan_for_cluster(const Split& split) {
  std::vector<plan::Channel> channels;
  for (const Split::Channel& channel : split.channels) {
    const Crossing& crossing = channel.crossing;
    channels.push_back({static_cast<uint32_t>(channel.from), static_cast<uint32_t>(channel.to),
                        crossing.route, crossing.metadata, crossing.sealed,
                        mention_with_line(split.program, channel.edge.node),
                        mention_with_line(split.program, channel.reader.node)});
  }
  return make_cluster_plan(split.program, split.fragments, std::move(channels));
}

std::string part_name(const Program& program, Id<Part> part) {
  return part ? program.parts[part].name : "main";
}

}  // namespace hfc
