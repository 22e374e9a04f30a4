#include "compiler/parts/unsealed.h"

#include <algorithm>

#include "compiler/analysis/families.h"
#include "compiler/analysis/purity.h"
#include "compiler/analysis/signature.h"
#include "compiler/analysis/verdicts/properties.h"
#include "compiler/passes/edit.h"

namespace hfc {
namespace {

// Each try analyses the whole program. Past this many nodes in all, the other edges stay sealed.
constexpr size_t kMostNodesAnalysed = 500'000;

// What of an edge is sent.
enum class Payload : uint8_t {
  Additions,  // It only grows: what is new, stored again on arrival.
  Items,      // As it is.
  NewItems,   // What it did not hold in the tick before, to a reader that ignores repeats.
  NewValues,  // The same, to a 'static merge.
};

struct Cut {
  Port port;
  Edge edge;
  Payload payload;
  bool repeats;
};

// An input has the same items in every run, so the edge that it stands for must too.
bool sends_the_same(const Program& program, const Cut& cut, const EdgeFacts& facts) {
  const Node& reader = program.nodes[cut.port.node];
  switch (cut.payload) {
    case Payload::Additions:
      return has(facts.grows & facts.last, kBag);
    case Payload::Items:
      return has(facts.total, kBag);
    case Payload::NewItems:
      return cut.repeats && has(facts.total, kSet);
    case Payload::NewValues:
      return cut.repeats && has(facts.total, kMerge) && is_merge(reader.op) &&
             reader.inputs[0].lifetime == Lifetime::Static;
  }
  return false;
}

// Makes the port read a new node that has no inputs, and gives that.
NodeId detach_port(Program& program, const Cut& cut, Op source, size_t stream) {
  const NodeId id = insert_before(program, cut.port, source);
  program.nodes[id].inputs.clear();
  program.nodes[id].stream = static_cast<uint32_t>(stream);
  if (cut.payload == Payload::Additions) insert_before(program, cut.port, Op::Persist);
  return id;
}

class CutFinder {
 public:
  explicit CutFinder(const Program& program)
      : program_(program),
        loops_(program, NodeMap<bool>(program.nodes.size())),
        purity_(program),
        sealed_(program) {}

  std::vector<Cut> run() && {
    for (const NodeId id : program_.nodes.ids()) {
      for (uint32_t index = 0; index < program_.nodes[id].inputs.size(); ++index) {
        if (may_cut({id, index})) try_cuts({id, index});
      }
    }
    return std::move(cuts_);
  }

 private:
  Edge edge_of(Port port) const { return program_.nodes[port.node].inputs[port.index].from; }

  bool may_cut(Port port) const {
    const Edge edge = edge_of(port);
    if (!edge || analysed_ > kMostNodesAnalysed || program_[edge].time ||
        loops_.same_cycle(edge.node, port.node) ||
        program_.nodes[edge.node].part == program_.nodes[port.node].part) {
      return false;
    }
    // Items on their way start a tick, so an edge that changes in idle ticks would never rest.
    const auto restless = [&](NodeId id) {
      return program_.nodes[id].op == Op::DeferTickLazy || purity_.of(program_.nodes[id]).varies();
    };
    if (std::ranges::any_of(upstream(program_, edge), restless)) return false;
    // Verdicts say nothing of runs that fail, as one does if an update falls behind its frontier.
    for (const NodeId id : program_.nodes.ids()) {
      const Node& node = program_.nodes[id];
      if (node.op == Op::Timeline && waits_for_end(node) &&
          std::ranges::binary_search(upstream(program_, {id, 0}), port.node)) {
        return false;
      }
    }
    return true;
  }

  void try_cuts(Port port) {
    for (const bool repeats : {true, false}) {
      for (const Payload payload :
           {Payload::Items, Payload::Additions, Payload::NewItems, Payload::NewValues}) {
        const Cut cut = {port, edge_of(port), payload, repeats};
        if (!sends_the_same(program_, cut, sealed_[cut.edge])) continue;
        cuts_.push_back(cut);
        if (keeps_verdicts()) return;
        cuts_.pop_back();
      }
    }
  }

  bool keeps_verdicts() {
    analysed_ += program_.nodes.size();
    Program trial = program_;
    for (const Cut& cut : cuts_) {
      detach_port(trial, cut, Op::SourceStream, trial.inputs.size());
      trial.inputs.push_back(
          {.name = "", .type = trial[cut.edge].type, .at_least_once = cut.repeats});
    }
    const Properties loose(trial);
    for (const NodeId id : program_.nodes.ids()) {
      if (is_judged(program_.nodes[id].op) && loose.verdict(id) < sealed_.verdict(id)) return false;
    }
    return std::ranges::all_of(
        cuts_, [&](const Cut& cut) { return sends_the_same(trial, cut, loose[cut.edge]); });
  }

  const Program& program_;
  const Graph loops_;
  const Purity purity_;
  const Properties sealed_;
  std::vector<Cut> cuts_;
  size_t analysed_ = 0;
};

}  // namespace

std::vector<Metadata> cut_unsealed_edges(Program& program) {
  std::vector<Metadata> needs;
  const std::vector<Cut> cuts = CutFinder(program).run();
  for (const Cut& cut : cuts) {
    detach_port(program, cut, Op::Receive, needs.size());
    const Node& producer = program.nodes[cut.edge.node];
    const NodeId send = program.nodes.add({.op = Op::Send,
                                           .range = producer.range,
                                           .inputs = {{cut.edge}},
                                           .stream = static_cast<uint32_t>(needs.size()),
                                           .name = producer.name,
                                           .flow_use = producer.flow_use,
                                           .part = producer.part});
    if (cut.payload != Payload::Items) {
      const bool one_lattice =
          cut.payload == Payload::NewValues && program.nodes[cut.port.node].op == Op::LatticeMerge;
      insert_before(program, {send, 0}, one_lattice ? Op::Delta : Op::Unpersist);
    }
    needs.push_back(cut.repeats ? Metadata::None : Metadata::Numbers);
  }
  return needs;
}

UnsealedPorts join_unsealed_edges(Program& program, const std::vector<Metadata>& cuts) {
  std::vector<Edge> sent(cuts.size());
  for (Node& node : program.nodes) {
    if (node.op == Op::Send) sent[node.stream] = std::exchange(node.inputs, {})[0].from;
  }
  UnsealedPorts ports;
  for (const NodeId id : program.nodes.ids()) {
    std::vector<Input>& inputs = program.nodes[id].inputs;
    for (uint32_t index = 0; index < inputs.size(); ++index) {
      Edge& from = inputs[index].from;
      // If the passes left nothing between two cuts, the port must suit both.
      while (from && program.nodes[from.node].op == Op::Receive) {
        const uint32_t cut = program.nodes[from.node].stream;
        Metadata& need = ports[{id, index}];
        need = std::max(need, cuts[cut]);
        from = sent[cut];
      }
    }
  }
  return ports;
}

}  // namespace hfc
