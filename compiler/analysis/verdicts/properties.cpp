#include "compiler/analysis/verdicts/properties.h"

#include <algorithm>
#include <optional>

#include "compiler/analysis/diagnostic_kinds.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/replaying.h"

namespace hfc {
namespace {

// As good as a live input that comes in order; or, if it replays, as a state that ends the same.
EdgeFacts excused(const EdgeFacts& facts, bool replays) {
  EdgeFacts out = facts;
  out.last = replays ? kIdentical : kUnlike;
  out.total = replays ? facts.grows & kSameExceptRepeats : kIdentical;
  out.net = !replays;
  return out;
}

// Every run gives the same items over all its ticks; of a state, the last tick's are alike too.
EdgeFacts granted_consistent(EdgeFacts facts, bool is_state) {
  facts.total |= is_state ? kAsSets : kAsBags;
  if (is_state) facts.last |= kAsBags;
  return facts;
}

}  // namespace

Properties::Properties(const Program& program, Excuses excuses)
    : program_(program),
      graph_(program),
      summaries_(program, graph_),
      facts_(program, kEveryFact),
      causes_(program) {
  std::vector<Edge> fallen;
  solve(excuses, fallen);
  same_ticks_ = std::all_of(program.nodes.begin(), program.nodes.end(), [&](const Node& node) {
    if (node.op == Op::DeferTick) return has(facts_[node.inputs[0].from].each, kSet);
    return node.op != Op::SourceStream && node.op != Op::SourceInterval;
  });
  find_causes(fallen);
}

std::vector<EdgeFacts> Properties::seen_by(NodeId id) const {
  const Node& node = program_.nodes[id];
  std::vector<EdgeFacts> ports;
  for (const Input& input : node.inputs) {
    ports.push_back(input.from ? hfc::seen_by(node, ports.size(), facts_[input.from]) : kEveryFact);
  }
  // What a union() only carries over from its last tick is nothing new.
  if (const std::optional<Carry> carry = summaries_.carry(id)) ports[carry->port] = kEveryFact;
  return ports;
}

Verdict Properties::judge(const EdgeFacts& facts) const {
  EdgeFacts whole = facts;
  if (same_ticks_) whole.total |= facts.each;
  return verdict_of(whole);
}

// Every edge starts with every fact and loses those that its rule does not bear out, so cycles are
// solved optimistically. `fallen` gets the edges in the order in which they turn inconsistent.
void Properties::solve(Excuses excuses, std::vector<Edge>& fallen) {
  std::optional<EdgeMap<Replaying>> replaying;
  const auto is_state = [&](Edge edge) {
    if (!replaying) replaying = replaying_edges(program_, graph_);
    return static_cast<bool>((*replaying)[edge].stored_by);
  };
  iterate(program_, graph_, Direction::Forward, [&](NodeId id) {
    const Node& node = program_.nodes[id];
    const std::vector<EdgeFacts> inputs = seen_by(id);
    const auto sound = [&](const Input& input) {
      return !input.from || !is_tainted(facts_[input.from]);
    };
    bool changed = false;
    for (uint32_t port = 0; port < node.outputs.size(); ++port) {
      const Edge edge = {id, port};
      EdgeFacts found = transfer(summaries_, edge, inputs);
      if (excuses == Excuses::Accepted && verdict_of(found) == Verdict::Inconsistent &&
          allows(node, diag::kInconsistent.name) && std::ranges::all_of(node.inputs, sound)) {
        found = excused(found, is_state(edge));
      }
      if (node.assumed.consistent) found = granted_consistent(found, is_state(edge));
      const EdgeFacts before = facts_[edge];
      facts_[edge] = common(before, found);
      changed |= facts_[edge] != before;
      if (verdict_of(before) != Verdict::Inconsistent &&
          verdict_of(facts_[edge]) == Verdict::Inconsistent)
        fallen.push_back(edge);
    }
    return changed;
  });
}

void Properties::find_causes(const std::vector<Edge>& fallen) {
  for (const Edge edge : fallen) {
    if (verdict(edge) != Verdict::Inconsistent) continue;
    const std::vector<Input>& inputs = program_.nodes[edge.node].inputs;
    const std::optional<Carry> carry = summaries_.carry(edge.node);
    const auto earlier = std::ranges::find_if(inputs, [&](const Input& input) {
      return input.from && causes_[input.from] && !(carry && &input == &inputs[carry->port]);
    });
    causes_[edge] = earlier == inputs.end() ? edge.node : causes_[earlier->from];
  }
}

NodeId Properties::cause(NodeId sink) const {
  const NodeId before = causes_[program_.nodes[sink].inputs[0].from];
  return before ? before : sink;
}

}  // namespace hfc
