#include "compiler/analysis/verdicts/traits.h"

#include <algorithm>

#include "compiler/analysis/closures/terms.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/replaying.h"

namespace hfc {
namespace {

bool is_atom(const Terms& terms, TermId id) {
  const Term& term = terms[id];
  const Types& types = terms.program().types;
  if (lattice_parts(types, term.type, Motion::Rises).fixed()) return true;
  const TypeKind kind = types.kind(term.type);
  if (kind == TypeKind::Max || kind == TypeKind::Min) return true;
  if (term.is(Builtin::LatticeOf)) return is_atom(terms, term.args.back());
  const auto is_lattice = [&](TermId field) { return types.is_lattice(terms[field].type); };
  return term.kind == TermKind::Record && std::ranges::count_if(term.args, is_lattice) == 1 &&
         std::ranges::all_of(term.args, [&](TermId field) { return is_atom(terms, field); });
}

bool gives_atoms(const Properties& properties, NodeId id, const EdgeMap<bool>& atoms) {
  const Program& program = properties.program();
  const Node& node = program.nodes[id];
  if (node.op == Op::Atoms || node.op == Op::DeltaToAtoms) return true;
  Terms terms(program);
  const auto by_type = [&](const Output& output) {
    return is_atom(terms, terms.fresh(TermKind::Unknown, output.type));
  };
  if (std::ranges::all_of(node.outputs, by_type)) return true;
  if (node.op == Op::Map) return is_atom(terms, evaluate(terms, node.functions[0]));
  const bool makes_items = node.inputs.empty() || is_reduction(node.op) || node.op == Op::Delta ||
                           node.op == Op::FilterMap || node.op == Op::FlatMap ||
                           is_running(node.op);
  return !makes_items && program[node.inputs[0].from].type == node.outputs[0].type &&
         std::ranges::all_of(node.inputs,
                             [&](const Input& input) { return !input.from || atoms[input.from]; });
}

// Unequal lattice values may still overlap.
bool gives_disjoint(const Properties& properties, NodeId id, const EdgeMap<bool>& disjoint) {
  const Node& node = properties.program().nodes[id];
  const EdgeTraits& traits = properties.summaries()[{id, 0}];
  if (node.op == Op::DeltaToAtoms || node.op == Op::Delta || is_reduction(node.op)) return true;
  if (traits.exclusive == Exclusive::No) return false;
  return !traits.has_lattices || (node.inputs.size() == 1 && node.op != Op::Persist &&
                                  !persists(node, 0) && disjoint[node.inputs[0].from]);
}

std::array<bool, kPropertyLetters.size()> by_letter(const EdgeProperties& edge) {
  return {edge.values, edge.order,    edge.batching, edge.monotonicity != Monotonicity::Neither,
          edge.atoms,  edge.exclusive};
}

}  // namespace

Traits::Traits(const Properties& properties)
    : properties_(properties),
      atoms_(solve_forward(properties.program(), properties.graph(), true,
                           [&](NodeId id, const EdgeMap<bool>& atoms) {
                             return gives_atoms(properties, id, atoms);
                           })),
      disjoint_(solve_forward(properties.program(), properties.graph(), true,
                              [&](NodeId id, const EdgeMap<bool>& disjoint) {
                                return gives_disjoint(properties, id, disjoint);
                              })) {}

EdgeProperties Traits::of(Edge edge) const {
  const EdgeFacts& facts = properties_[edge];
  const EdgeTraits& traits = properties_.summaries()[edge];
  const bool grows = has(facts.grows, kMerge) ||
                     (has(facts.grows, kCover) && traits.lattices.trend.worst() != Motion::Wanders);
  const Likeness determined = facts.total | facts.last | facts.each;
  return {.values = has(determined, kMerge),
          .order = has(determined, kSequence),
          .batching = has(facts.each, kSet),
          .type = properties_.program()[edge].type,
          .monotonicity = grows                      ? Monotonicity::Monotone
                          : has(facts.shrinks, kSet) ? Monotonicity::AntiMonotone
                                                     : Monotonicity::Neither,
          .atoms = atoms_[edge],
          .exclusive = disjoint_[edge],
          .deterministic = has(facts.each, kBag),
          .tainted = is_tainted(facts)};
}

// The laws are read off the transfer rule, by giving it inputs that differ in just one way.
PortProperties Traits::of(Port port) const {
  const Node& node = properties_.program().nodes[port.node];
  if (node.outputs.empty()) return {true, true, true};
  const auto blind = [&](const EdgeFacts& here, const EdgeFacts& elsewhere) {
    std::vector<EdgeFacts> inputs;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      inputs.push_back(node.inputs[i].from ? seen_by(node, i, i == port.index ? here : elsewhere)
                                           : kEveryFact);
    }
    return verdict_of(transfer(properties_.summaries(), {port.node, 0}, inputs)) !=
           Verdict::Inconsistent;
  };
  const auto steady = [&](Likeness likeness) {
    const bool per_tick = info(node.op).static_means != StaticMeans::Nothing &&
                          node.inputs[0].lifetime == Lifetime::Tick;
    if (per_tick || node.op == Op::Changes || node.op == Op::Unpersist)
      return EdgeFacts{.always = likeness, .each = likeness, .last = likeness};
    return EdgeFacts{.each = likeness,
                     .total = likeness,
                     .net = has(likeness, kBag),
                     .moment = kTickZero,
                     .driven = true};
  };
  const EdgeFacts live = {.total = kIdentical, .net = true};

  PortProperties result;
  result.associative = persists(node, port.index) || blind(live, live);
  result.commutative = blind(steady(kAsBags), steady(kIdentical));
  result.idempotent = blind(steady(kSameExceptRepeats), steady(kIdentical));
  const auto before = by_letter(of(node.inputs[port.index].from));
  const auto after = by_letter(of(Edge{port.node, 0}));
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i]) result.effects[i] = after[i] ? PortEffect::Preserves : PortEffect::Loses;
    if (!before[i] && after[i]) result.effects[i] = PortEffect::Fixes;
  }
  return result;
}

}  // namespace hfc
