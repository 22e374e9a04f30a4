#include "compiler/analysis/derivation.h"

#include <utility>

#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/purity.h"

namespace hfc {

Derivation::Derivation(const Program& program)
    : program_(program), graph_(graph_across_ticks(program)), facts_(program.nodes.size()) {
  const Purity purity(program);
  iterate(program, graph_, Direction::Forward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    Fact fact = given_by(node);
    // What the clock was when a row came is in no table.
    if (fact.meaning != Meaning::Current && fact.meaning != Meaning::Unknown &&
        purity.of(node).varies())
      fact.meaning = Meaning::Other;
    fact = both(facts_[id], fact);
    return std::exchange(facts_[id], fact) != fact;
  });
}

Derivation::Fact Derivation::both(Fact a, Fact b) {
  const Meaning meaning = a.meaning == Meaning::Unknown ? b.meaning
                          : b.meaning == Meaning::Unknown || a.meaning == b.meaning
                              ? a.meaning
                              : Meaning::Other;
  return {meaning, a.is_logged && b.is_logged};
}

// A port that keeps its items makes a current state of arrivals, and history of anything else.
Derivation::Fact Derivation::at_port(const Node& node, size_t port) const {
  const Input& input = node.inputs[port];
  if (!input.from) return {};
  Fact fact = facts_[input.from.node];
  const bool keeps = input.lifetime != Lifetime::Tick || input.integrates ||
                     node.op == Op::Persist || node.op == Op::Integrate || node.op == Op::Upsert;
  if (!keeps || program_[input.from].delivery != Delivery::Items ||
      fact.meaning == Meaning::Unknown)
    return fact;
  const bool adds_up = input.integrates || node.op == Op::Integrate;
  // The latest value of a state that is there in every tick is that state, for a key that stays.
  const bool is_clock = node.op == Op::Upsert && fact.meaning == Meaning::Current &&
                        program_.types.is_unit(program_.types.part(program_[input.from].type, 0));
  const bool is_current = fact.meaning == Meaning::Arrivals ||
                          (adds_up && fact.meaning == Meaning::Changes) || is_clock;
  fact.meaning = is_current ? Meaning::Current : Meaning::Other;
  return fact;
}

Derivation::Fact Derivation::at_ports(const Node& node) const {
  Fact fact;
  for (size_t port = 0; port < node.inputs.size(); ++port) fact = both(fact, at_port(node, port));
  return fact;
}

Derivation::Fact Derivation::given_by(const Node& node) const {
  if (reads_input(node.op)) {
    const InputStream& input = program_.inputs[node.stream];
    return {input.table == TableKind::None ? Meaning::Other : Meaning::Arrivals, !input.no_history};
  }
  Fact fact = at_ports(node);
  if (fact.meaning != Meaning::Unknown || node.inputs.empty())
    fact.meaning = meaning_after(node, fact.meaning);
  return fact;
}

Derivation::Meaning Derivation::meaning_after(const Node& node, Meaning in) const {
  using enum Meaning;
  const auto if_current = [&](Meaning out) { return in == Current ? out : Other; };
  const bool remembers_items = !node.inputs.empty() && node.inputs[0].from && remembers(node) &&
                               !node.outputs.empty() && node.outputs[0].delivery == Delivery::Items;
  switch (family(node.op)) {
    case Family::Source:
      return node.op == Op::RepeatIter ? Current : node.op == Op::SourceIter ? Arrivals : Other;
    case Family::Stateless:
    case Family::Chain:
    case Family::Sink:
      return in;
    case Family::Persist:
      return if_current(node.op == Op::Added ? Arrivals : Current);
    case Family::Difference:
      return if_current(node.op == Op::Changes     ? Changes
                        : node.op == Op::Unpersist ? Other
                                                   : Current);
    case Family::Unique:
      return if_current(remembers_items ? Arrivals : Current);
    case Family::Running:
      return remembers_items ? Other : if_current(Current);
    case Family::Replay:
      return if_current(node.op == Op::Seal ? Arrivals : Current);
    case Family::Join:
    case Family::Sieve:
    case Family::Reduction:
    case Family::Grow:
    case Family::Sort:
    case Family::Zip:
    case Family::Integrate:
    case Family::Upsert:
    case Family::AsofJoin:
      return if_current(Current);
    case Family::Delta:
    case Family::Defer:
    case Family::Expire:
    case Family::Window:
    case Family::Align:
    case Family::Timeline:
    case Family::AsOf:
      break;
  }
  return Other;
}

Derives Derivation::of_state(NodeId id, std::optional<size_t> port) const {
  const Node& node = program_.nodes[id];
  const Fact in = port && !graph_.in_cycle(id) ? at_port(node, *port) : at_ports(node);
  // An unpersist() gives history, but keeps only the tick before.
  const bool follows = family(node.op) == Family::Difference || family(node.op) == Family::Sink ||
                       meaning_after(node, Meaning::Current) != Meaning::Other;
  if (!follows || (in.meaning != Meaning::Current && in.meaning != Meaning::Unknown))
    return Derives::FromHistory;
  return in.is_logged ? Derives::FromTables : Derives::FromUnloggedTables;
}

Derives Derivation::of_sink(NodeId sink) const {
  const Fact in = at_ports(program_.nodes[sink]);
  if (in.meaning == Meaning::Other) return Derives::FromHistory;
  return in.is_logged ? Derives::FromTables : Derives::FromUnloggedTables;
}

}  // namespace hfc
