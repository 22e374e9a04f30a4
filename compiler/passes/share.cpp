#include "compiler/passes/share.h"

#include <map>

#include "compiler/analysis/identity.h"
#include "compiler/analysis/purity.h"
#include "compiler/passes/edit.h"

namespace hfc {
namespace {

// A warning names its own line, and a cluster's channels and timelines' frontiers are kept apart.
bool may_share(const Purity& purity, const Node& node) {
  const Family kind = family(node.op);
  return node.outputs.size() == 1 && purity.of(node).pure() && kind != Family::Integrate &&
         kind != Family::Timeline && node.op != Op::SourceInterval && node.op != Op::Receive;
}

// For each node, the first that it may equal. Identities say which are made alike.
NodeMap<NodeId> candidates(const Program& program, const Graph& graph) {
  const Purity purity(program);
  NodeMap<std::string> identities(program.nodes.size());
  for (NodeIdentity& each : identify(program).nodes)
    identities[each.node] = std::move(each.identity);
  std::map<std::tuple<std::string, std::vector<TypeId>, Id<Part>, bool>, NodeId> first;
  NodeMap<NodeId> same;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (!may_share(purity, node)) {
      same.add(id);
      continue;
    }
    const std::vector<TypeId> types = {node.outputs[0].type, node.outputs[0].time};
    same.add(first.try_emplace({identities[id], types, node.part, graph.in_cycle(id)}, id)
                 .first->second);
  }
  return same;
}

}  // namespace

void share(Program& program) {
  const Graph graph(program);
  NodeMap<NodeId> same = candidates(program, graph);
  // Those that turn out to read different edges are told apart, until no more do.
  for (bool split = true; split;) {
    split = false;
    std::map<std::pair<NodeId, std::vector<Edge>>, NodeId> first;
    for (const NodeId id : program.nodes.ids()) {
      std::vector<Edge> read;
      for (const Input& input : program.nodes[id].inputs) {
        read.push_back(input.from ? Edge{same[input.from.node], input.from.port} : Edge());
      }
      if (program.nodes[id].op == Op::Union) std::ranges::sort(read);
      // A cycle releases what enters it, so two cycles cannot have one entry.
      if (program.nodes[id].op == Op::Enter)
        read.push_back({same[graph.readers_of(id)[0].node], 0});
      const NodeId found = first.try_emplace({same[id], std::move(read)}, id).first->second;
      split |= std::exchange(same[id], found) != found;
    }
  }
  for (const NodeId id : program.nodes.ids()) {
    if (same[id] == id) continue;
    program.nodes[id].inputs = {{{same[id], 0}}};
    bypass(program.nodes[id]);
  }
  tidy(program);
}

}  // namespace hfc
