#include "format1/frozen/parts/split.h"

#include <algorithm>
#include <tuple>

#include "format1/frozen/parts/unsealed.h"
#include "format1/frozen/passes/pipeline.h"

namespace frozen {
namespace {

class Splitter {
 public:
  explicit Splitter(Split& split)
      : split_(split),
        program_(split.program),
        fragment_of_(program_.nodes.size()),
        copies_(program_.nodes.size()) {}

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

  void make_fragments() {
    std::map<std::pair<uint32_t, Home>, std::vector<NodeId>> by_stage;
    for (const NodeId id : program_.nodes.ids()) {
      const Home& home = split_.placement.homes[id];
      if (is_placed(program_.nodes[id])) by_stage[{home.stage, home}].push_back(id);
    }
    for (const auto& [key, members] : by_stage) {
      split_.fragments.push_back({key.second, {}});
      for (const NodeId id : members) {
        fragment_of_[id] = split_.fragments.size() - 1;
        copies_[id] = nodes_beside(id).add(program_.nodes[id]);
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
    nodes_beside(edge.node).add({.op = Op::Send,
                                 .range = producer.range,
                                 .inputs = {{copied}},
                                 .stream = channel,
                                 .name = producer.name,
                                 .shard_key = crossing.key});
    receive = nodes_beside(port.node).add({.op = Op::Receive,
                                           .range = producer.range,
                                           .outputs = {program_[edge]},
                                           .stream = channel,
                                           .name = producer.name});
    return {receive, 0};
  }

  Split& split_;
  const Program& program_;
  NodeMap<size_t> fragment_of_;
  NodeMap<NodeId> copies_;
  std::map<std::tuple<Edge, size_t, Crossing>, NodeId> receives_;
};

}  // namespace

Split split_program(Program program, const SplitOptions& options) {
  std::vector<Metadata> cuts;
  if (options.uncoordinated) cuts = cut_unsealed_edges(program);
  for (const Pass& pass : pipeline(options.optimize)) pass.run(program);
  const UnsealedPorts unsealed = join_unsealed_edges(program, cuts);
  Split split{std::move(program), {}, {}, {}};
  split.placement = place_operators(split.program, unsealed);
  Splitter(split).run();
  return split;
}

}  // namespace frozen
