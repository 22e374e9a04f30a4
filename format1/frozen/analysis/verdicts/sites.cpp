#include "format1/frozen/analysis/verdicts/sites.h"

#include <algorithm>
#include <utility>

#include "format1/frozen/analysis/closures/accumulation.h"
#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/fixpoint.h"
#include "format1/frozen/analysis/laws.h"
#include "format1/frozen/analysis/verdicts/waves.h"

namespace frozen {
namespace {

// How an accumulator moves as more items are folded in.
Trend accumulator_trend(const Types& types, const Accumulation& part) {
  if (part.combiner == Combiner::Fields) {
    std::vector<Trend> fields;
    for (const Accumulation& field : part.fields) fields.push_back(accumulator_trend(types, field));
    return composite(std::move(fields));
  }
  if (part.combiner == Combiner::Keep) return {};
  const bool rises = part.combiner == Combiner::Merge ||
                     (part.combiner == Combiner::Or && types.kind(part.type) == TypeKind::Bool);
  return {rises && !part.nested ? Motion::Rises : Motion::Wanders};
}

Trend reduction_trend(const Program& program, const Node& node) {
  Trend value = {Motion::Wanders};
  if (!node.aggregation) {
    Terms terms(program);
    if (const std::optional<Accumulation> found = find_accumulation(terms, node))
      value = accumulator_trend(program.types, *found);
  }
  return is_keyed_reduction(node.op) ? composite({{}, value}) : value;
}

// Of an operator that makes new values: those that timing may change wander.
Trend own_trend(const Program& program, const Node& node) {
  Trend wanders = {Motion::Wanders};
  if (is_reduction(node.op)) return reduction_trend(program, node);
  switch (node.op) {
    case Op::Enumerate:
      return composite({wanders, {}});
    case Op::Scan:
      return wanders;
    case Op::ScanKeyed:
      return composite({{}, wanders});
    case Op::Rolling:
      return composite({{}, composite({{}, wanders})});
    case Op::Changes:
      return program[node.inputs[0].from].time ? Trend() : composite({{}, wanders});
    default:
      return {};
  }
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

Sites::Sites(const Program& program, const Graph& graph)
    : program_(program),
      graph_(graph),
      horizons_(program),
      edges_(program),
      varies_(program.nodes.size()),
      laws_(program.nodes.size()),
      whole_groups_(frozen::sees_whole_groups(program, graph)) {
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
  find_trends();
  const EdgeMap<Exclusive> exclusive = exclusive_edges(program, graph);
  for (const NodeId id : program.nodes.ids()) {
    for (uint32_t port = 0; port < program.nodes[id].outputs.size(); ++port) {
      const TypeId type = program[{id, port}].type;
      EdgeTraits& edge = edges_[{id, port}];
      edge.only_lattices = only_lattices_rise(program.types, type, edge.trend);
      edge.has_lattices = !lattice_parts(program.types, type, Motion::Rises).fixed();
      edge.exclusive = exclusive[{id, port}];
    }
  }
}

std::optional<Carry> Sites::carry(NodeId id) const {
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

void Sites::find_trends() {
  iterate(program_, graph_, Direction::Forward, [&](NodeId id) {
    const Node& node = program_.nodes[id];
    if (!carries_trend(node.op)) {
      if (node.outputs.empty()) return false;
      Trend& trend = edges_[{id, 0}].trend;
      return trend.fixed() && !(trend = own_trend(program_, node)).fixed();
    }
    std::vector<Trend> inputs;
    for (const Input& input : node.inputs) inputs.push_back(edges_[input.from].trend);
    bool changed = false;
    for (uint32_t port = 0; port < node.outputs.size(); ++port) {
      const TrendStep step = carry_trend(program_, node, inputs, port);
      EdgeTraits& edge = edges_[{id, port}];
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

}  // namespace frozen
