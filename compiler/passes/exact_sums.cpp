#include "compiler/passes/exact_sums.h"

#include <algorithm>
#include <utility>

#include "compiler/analysis/verdicts/examined_floats.h"
#include "compiler/analysis/verdicts/properties.h"
#include "compiler/passes/edit.h"
#include "compiler/passes/folds_to_aggregates.h"

namespace hfc {
namespace {

bool rounds_each_row(const Program& program, const AggregateCall& call) {
  const bool adds = call.kind == AggregateKind::Sum || call.kind == AggregateKind::Mean;
  return call.precision == Precision::Shifted ||
         (adds && holds_float(program.types, program.functions[call.argument].result));
}

bool order_may_differ(const EdgeFacts& rows) {
  return std::ranges::any_of(
      std::array{rows.always, rows.each, rows.total, rows.last},
      [](Likeness view) { return has(view, kBag) && !has(view, kSequence); });
}

void make_fold_exact(Program& program, NodeId id) {
  if (fold_to_aggregate(program, id)) {
    for (AggregateCall& call : program.nodes[id].aggregation->calls) {
      if (rounds_each_row(program, call)) call.precision = Precision::Exact;
    }
  } else if (!program.nodes[id].outputs[0].time) {
    const Lifetime lifetime = std::exchange(program.nodes[id].inputs[0].lifetime, Lifetime::Tick);
    const NodeId sort = insert_before(program, {id, 0}, Op::Sort);
    program.nodes[sort].inputs[0].lifetime = lifetime;
  }
}

}  // namespace

void make_sums_exact(Program& program) {
  const Graph graph(program);
  const RowKeys keys(program, graph);
  const ExaminedFloats examined(program, graph, keys);
  std::vector<NodeId> folds;
  for (const NodeId id : program.nodes.ids()) {
    if (examined.is_examined_fold(id)) folds.push_back(id);
    std::optional<Aggregation>& aggregation = program.nodes[id].aggregation;
    if (!aggregation) continue;
    const std::vector<bool> results = examined.calls(id);
    for (size_t i = 0; i < results.size(); ++i) {
      AggregateCall& call = aggregation->calls[i];
      if (results[i] && rounds_each_row(program, call)) call.precision = Precision::Exact;
    }
  }
  if (folds.empty()) return;
  {
    const Properties properties(program);
    std::erase_if(folds, [&](NodeId id) { return !order_may_differ(properties.seen_by(id)[0]); });
  }
  for (const NodeId id : folds) make_fold_exact(program, id);
}

}  // namespace hfc
