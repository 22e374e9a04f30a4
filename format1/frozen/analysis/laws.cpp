#include "format1/frozen/analysis/laws.h"

#include <algorithm>

#include "format1/frozen/analysis/closures/accumulation.h"
#include "format1/frozen/analysis/closures/trend.h"
#include "format1/frozen/analysis/families.h"

namespace frozen {
namespace {

Laws aggregation_laws(const Aggregation& aggregation) {
  using enum AggregateKind;
  Laws laws{.commutative = true, .associative = true, .idempotent = true};
  for (const AggregateCall& call : aggregation.calls) {
    const AggregateKind kind = call.kind;
    laws.commutative &= kind != First && kind != Last && kind != Collect;
    laws.idempotent &=
        kind == Min || kind == Max || kind == CountDistinct || kind == Any || kind == All;
  }
  return laws;
}

}  // namespace

Laws proved_laws(const Program& program, const Node& node) {
  if (reachable_effects(program, node).varies()) return {};
  if (node.aggregation) return aggregation_laws(*node.aggregation);
  if (is_merge(node.op)) return {true, true, true, true};
  if (!is_reduction(node.op)) return {};
  Terms terms(program);
  const std::optional<Accumulation> found = find_accumulation(terms, node);
  if (!found) return {};
  return {.commutative = true, .associative = true, .idempotent = found->idempotent()};
}

bool is_morphism(const Program& program, const Node& node) {
  if (!info(node.op).has(kStateless) || !reachable_effects(program, node).pure()) return false;
  const Types& types = program.types;
  std::vector<Trend> inputs;
  for (const Input& input : node.inputs) {
    inputs.push_back(lattice_parts(types, program[input.from].type, Motion::Distributes));
  }
  // An assertion must not be put to a growth, so it is judged as the filter that it resembles.
  Node plain = node;
  plain.assumed = {};
  if (node.op == Op::Assert) plain.op = Op::Filter;
  for (uint32_t port = 0; port < node.outputs.size(); ++port) {
    const TypeId type = node.outputs[port].type;
    const TrendStep step = carry_trend(program, plain, inputs, port);
    if (step.presence != Motion::Fixed || step.output.worst() > Motion::Distributes ||
        !only_lattices_rise(types, type, step.output)) {
      return false;
    }
    // The first half of a pair may be used as a key.
    const bool is_pair = types.kind(type) == TypeKind::Tuple && types[type].parts.size() == 2;
    if (is_pair && !step.output.part(0).fixed()) return false;
  }
  return true;
}

}  // namespace frozen
