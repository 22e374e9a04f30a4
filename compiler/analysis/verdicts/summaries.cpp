#include "compiler/analysis/verdicts/summaries.h"

#include <algorithm>
#include <utility>

#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/laws.h"
#include "compiler/analysis/verdicts/waves.h"

namespace hfc {
namespace {

// Of an operator that makes new values: those that timing may change wander.
Trend own_trend(const Program& program, const Node& node, Follows follows) {
  const Trend wanders = {Motion::Wanders};
  const auto per_key = [&](const Trend& value) {
    return is_keyed(node.op) ? composite({{}, value}) : value;
  };
  if (is_reduction(node.op)) return per_key(reduced_trend(program, node, follows));
  if (node.op == Op::Enumerate) return composite({wanders, {}});
  if (node.op == Op::Rolling) return composite({{}, composite({{}, wanders})});
  if (is_running(node.op)) return per_key(wanders);
  const bool gives_differences = node.op == Op::Changes && !program[node.inputs[0].from].time;
  return gives_differences ? composite({{}, wanders}) : Trend();
}

bool carries_trend(Op op) {
  return (!info(op).inputs.empty() && info(op).inputs[0].monotone) || defers(op) ||
         op == Op::Unpersist || op == Op::Sort || op == Op::SortByKey || op == Op::Align;
}

bool ends_in(const Terms& terms, TermId id, TermId difference) {
  const Term& term = terms[id];
  const auto keeps = [&](TermId arg) { return ends_in(terms, arg, difference); };
  const auto independent = [&](TermId arg) { return !terms.reads(arg, terms[difference].index); };
  if (term.kind == TermKind::If)
    return independent(term.args[0]) && keeps(term.args[1]) && keeps(term.args[2]);
  if (term.kind == TermKind::Variant || term.kind == TermKind::List)
    return std::ranges::all_of(term.args, keeps);
  return term.kind == TermKind::Record && !term.args.empty() && term.args.back() == difference &&
         std::all_of(term.args.begin(), term.args.end() - 1, independent);
}

}  // namespace

Summaries::Summaries(const Program& program, const Graph& graph)
    : program_(program),
      graph_(graph),
      horizons_(program),
      keys_(program, graph),
      partials_(program, graph, keys_),
      edges_(program),
      varies_(program.nodes.size()),
      laws_(program.nodes.size()),
      whole_groups_(hfc::sees_whole_groups(program, graph)) {
  const Purity purity(program);
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    const bool result_is_used =
        node.op != Op::Inspect && node.op != Op::Assert && node.op != Op::ForEach;
    if (result_is_used) varies_[id] = purity.of(node).variation;
    if (!node.aggregation && !is_reduction(node.op)) continue;
    Laws& laws = laws_[id] = proved_laws(program, node);
    laws.commutative |= node.assumed.commutative;
    laws.associative |= node.assumed.associative;
    laws.idempotent |= node.assumed.idempotent;
  }
  find_trends(&EdgeTraits::lattices, Follows::Lattices);
  find_trends(&EdgeTraits::plain, Follows::PlainValuesToo);
  const EdgeMap<Exclusive> exclusive = exclusive_edges(program, graph);
  for (const NodeId id : program.nodes.ids()) {
    for (uint32_t port = 0; port < program.nodes[id].outputs.size(); ++port) {
      const TypeId type = program[{id, port}].type;
      EdgeTraits& edge = edges_[{id, port}];
      for (Movement* each : {&edge.lattices, &edge.plain})
        each->only_lattices = only_lattices_rise(program.types, type, each->trend);
      edge.has_lattices = !lattice_parts(program.types, type, Motion::Rises).fixed();
      edge.exclusive = exclusive[{id, port}];
    }
  }
}

std::optional<Carry> Summaries::carry(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (node.op != Op::Union || graph_.in_cycle(id)) return std::nullopt;
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    Input input = node.inputs[port];
    size_t delays = 0;
    bool distinct = false;
    while (input.lifetime == Lifetime::Tick && delays <= 1 && !graph_.in_cycle(input.from.node)) {
      if (input.from.node == id) return Carry{port, distinct};
      const Node& before = program_.nodes[input.from.node];
      const Op op = before.op;
      if (op != Op::DeferTickLazy && op != Op::Unique && op != Op::Tee && op != Op::Identity &&
          op != Op::Inspect)
        break;
      delays += op == Op::DeferTickLazy ? 1 : 0;
      distinct |= op == Op::Unique;
      input = before.inputs[0];
    }
  }
  return std::nullopt;
}

void Summaries::find_trends(Movement EdgeTraits::*which, Follows follows) {
  iterate(program_, graph_, Direction::Forward, [&](NodeId id) {
    const Node& node = program_.nodes[id];
    if (!carries_trend(node.op)) {
      if (node.outputs.empty()) return false;
      Trend& trend = (edges_[{id, 0}].*which).trend;
      return trend.fixed() && !(trend = own_trend(program_, node, follows)).fixed();
    }
    std::vector<Trend> inputs;
    for (const Input& input : node.inputs) inputs.push_back((edges_[input.from].*which).trend);
    bool changed = false;
    for (uint32_t port = 0; port < node.outputs.size(); ++port) {
      const TrendStep step = carry_trend(program_, node, inputs, port, follows);
      Movement& edge = edges_[{id, port}].*which;
      const Trend trend = weakest(edge.trend, step.output);
      changed |= std::exchange(edge.trend, trend) != trend;
      edge.keeps_presence &= step.presence != Motion::Wanders;
    }
    return changed;
  });
}

bool keeps_differences(const Program& program, const Node& node) {
  if (node.op == Op::Unzip || node.op == Op::Flatten || node.op == Op::Demux ||
      node.op == Op::Atoms)
    return false;
  if (node.functions.empty() || node.op == Op::Inspect || node.op == Op::Assert) return true;
  const TypeId type = program[node.inputs[0].from].type;
  const std::vector<TypeId>& parts = program.types[type].parts;
  if (!is_record(program.types.kind(type)) || parts.empty()) return false;

  Terms terms(program);
  std::vector<TermId> fields;
  for (uint32_t i = 0; i + 1 < parts.size(); ++i)
    fields.push_back(terms.field(terms.parameter(0, type), i));
  const TermId difference = fields.emplace_back(terms.parameter(1, parts.back()));
  const TermId result = evaluate(terms, node.functions[0], {terms.record(type, fields)});
  if (node.op == Op::Filter || node.op == Op::Partition) return !terms.reads(result, 1);
  return is_record(program.types.kind(node.outputs[0].type)) && ends_in(terms, result, difference);
}

}  // namespace hfc
