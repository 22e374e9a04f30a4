#include "compiler/analysis/verdicts/waves.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "compiler/analysis/closures/terms.h"
#include "compiler/analysis/families.h"

namespace hfc {
namespace {

// Each item of an edge comes in the tick in which `window` closes the time found at `fields`.
struct Wave {
  NodeId window = {};
  std::vector<uint32_t> fields = {};

  bool in_key() const { return window && !fields.empty() && fields[0] == 0; }
  friend bool operator==(const Wave&, const Wave&) = default;
};

// Where in `whole` the term `wanted` stands.
std::optional<std::vector<uint32_t>> fields_to(Terms& terms, TermId whole, TermId wanted) {
  if (whole == wanted) return std::vector<uint32_t>();
  const Type& type = terms.program().types[terms[whole].type];
  for (uint32_t i = 0; is_record(type.kind) && i < type.parts.size(); ++i) {
    std::optional<std::vector<uint32_t>> rest = fields_to(terms, terms.field(whole, i), wanted);
    if (!rest) continue;
    rest->insert(rest->begin(), i);
    return rest;
  }
  return std::nullopt;
}

Wave mapped(const Program& program, const Node& node, const Wave& wave) {
  Terms terms(program);
  TermId time = terms.parameter(0, program[node.inputs[0].from].type);
  for (const uint32_t field : wave.fields) time = terms.field(time, field);
  const auto fields = fields_to(terms, evaluate(terms, node.functions[0]), time);
  return fields ? Wave{wave.window, *fields} : Wave();
}

Wave wave_of(const Program& program, NodeId id, const EdgeMap<Wave>& waves) {
  const Node& node = program.nodes[id];
  if (node.op == Op::Tumbling || node.op == Op::Hopping) return {id, {1}};
  if (node.inputs.empty()) return {};
  const Wave& first = waves[node.inputs[0].from];
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Input& input = node.inputs[i];
    if (!first.window || !input.from || input.lifetime != Lifetime::Tick) return {};
    Wave wave = waves[input.from];
    if (node.op == Op::AntiJoin && i == 1) wave.fields.insert(wave.fields.begin(), 0);
    if (wave != first) return {};
  }
  if (is_keyed_reduction(node.op) || node.op == Op::Join || node.op == Op::JoinMultiset)
    return first.in_key() ? first : Wave();
  if (node.op == Op::Map) return mapped(program, node, first);
  constexpr std::array kKeepItems = {Op::Filter, Op::Inspect, Op::Identity, Op::Assert,
                                     Op::Tee,    Op::Union,   Op::Chain,    Op::Unique};
  const bool keeps_items = std::ranges::count(kKeepItems, node.op) != 0 || is_negation(node.op) ||
                           family(node.op) == Family::Sort;
  return keeps_items ? first : Wave();
}

}  // namespace

NodeMap<bool> sees_whole_groups(const Program& program, const Graph& graph) {
  EdgeMap<Wave> waves(program);
  NodeMap<bool> whole(program.nodes.size());
  for (const Component& component : graph.components()) {
    if (component.is_cycle) continue;
    const NodeId id = component.nodes[0];
    Wave wave = wave_of(program, id, waves);
    if (!wave.window) continue;
    const Op op = program.nodes[id].op;
    whole[id] = is_reduction(op) || is_join(op) || is_negation(op) || op == Op::Unique;
    waves[{id, 0}] = std::move(wave);
  }
  return whole;
}

}  // namespace hfc
