#include "compiler/analysis/verdicts/horizons.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/IntEqClasses.h>

#include <map>

#include "compiler/analysis/fixpoint.h"

namespace hfc {

Horizons::Horizons(const Program& program)
    : inputs_(static_cast<int>(program.inputs.size())),
      of_(program.nodes.size(), kTickZero),
      lags_(program.nodes.size()) {
  // One bit for each input, then one for each timer and defer_tick().
  NodeMap<int> bit(program.nodes.size(), -1);
  outside_.resize(static_cast<unsigned>(program.inputs.size()) + 1, true);
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (node.op == Op::SourceStream) bit[id] = static_cast<int>(node.stream);
    if (node.op != Op::SourceInterval && !defers(node.op)) continue;
    bit[id] = static_cast<int>(outside_.size());
    outside_.push_back(node.op != Op::DeferTick);
  }

  eager_ = outside_;
  eager_.flip();

  waits_.emplace_back(outside_.size());
  llvm::DenseMap<llvm::BitVector, Horizon> interned = {{waits_[kTickZero], kTickZero}};
  const Graph graph = graph_across_ticks(program);
  for (const Component& component : graph.components()) {
    llvm::BitVector waits(outside_.size());
    for (const NodeId id : component.nodes) {
      if (bit[id] >= 0) waits.set(static_cast<unsigned>(bit[id]));
      for (const Input& input : program.nodes[id].inputs) {
        if (input.from) waits |= waits_[of_[input.from.node]];
      }
    }
    const auto [entry, added] = interned.try_emplace(waits, static_cast<Horizon>(waits_.size()));
    if (added) waits_.push_back(waits);
    for (const NodeId id : component.nodes) of_[id] = entry->second;
  }
  find_laggards(program, graph);
}

void Horizons::find_laggards(const Program& program, const Graph& graph) {
  llvm::IntEqClasses regions(static_cast<unsigned>(program.nodes.size()));
  for (const NodeId id : program.nodes.ids()) {
    for (const Input& input : program.nodes[id].inputs) {
      if (input.from && program[input.from].time) regions.join(id.index, input.from.node.index);
    }
  }
  std::map<unsigned, llvm::BitVector> frontiers;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (node.op == Op::Timeline && node.inputs[1].from)
      frontiers[regions.findLeader(id.index)] |= waits_[of_[node.inputs[1].from.node]];
  }
  if (frontiers.empty()) return;
  iterate(program, graph, Direction::Forward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    bool lags =
        node.op == Op::Changes && frontiers[regions.findLeader(id.index)].test(waits_[of_[id]]);
    for (const Input& input : node.inputs) lags |= input.from && lags_[input.from.node];
    const bool changed = lags != lags_[id];
    lags_[id] = lags;
    return changed;
  });
}

}  // namespace hfc
