// Operators that keep one piece of state for each key: folds, aggregates, merges, grow, delta and
// upsert. One without a key has the one key ().
#include <algorithm>

#include "compiler/analysis/families.h"
#include "compiler/analysis/laws.h"
#include "compiler/analysis/replaying.h"
#include "compiler/planner/operator_planner.h"

namespace hfc::planner {
namespace {

using plan::Reducer;
using plan::Report;

// Sets and maps share their structure, but these are copied whole.
bool holds_sequence(const Types& types, TypeId type) {
  const TypeKind kind = types.kind(type);
  return kind == TypeKind::Vec || kind == TypeKind::String ||
         std::ranges::any_of(types[type].parts,
                             [&](TypeId part) { return holds_sequence(types, part); });
}

Reducer reducer_of(const Node& node) {
  if (node.aggregation) return Reducer::Aggregate;
  if (family(node.op) == Family::Upsert) return Reducer::Latest;
  if (node.functions.empty()) return Reducer::Merge;
  return node.functions.size() == 1 ? Reducer::Reduce : Reducer::Fold;
}

bool all_readers(const OperatorPlanner& p, llvm::function_ref<bool(NodeId)> test) {
  return std::ranges::all_of(p.draft.graph.readers({p.id, 0}),
                             [&](Port reader) { return test(reader.node); });
}

Report report_of(const OperatorPlanner& p) {
  if (family(p.node.op) == Family::Delta) return Report::Delta;
  const bool only_scanned = is_reduction(p.node.op) && !weight_of(p.in()).counted &&
                            (p.out().delivery == Delivery::Items ||
                             all_readers(p, [&](NodeId id) { return p.choices.scans_feeder(id); }));
  if (only_scanned) return Report::Nothing;
  if (p.out().delivery == Delivery::Signed) return Report::Changes;
  return p.out().delivery == Delivery::Growth ? Report::Growth : Report::Result;
}

// While the old result is kept, a push on a Vec that it shares must copy the Vec. If only maps
// read it, it is taken back at once instead, even though the group may end up as it was.
bool retracts_early(const OperatorPlanner& p, const plan::Store& groups) {
  const auto is_map = [&](NodeId id) {
    return p.program.nodes[id].op == Op::Map || p.program.nodes[id].op == Op::Project;
  };
  return is_reduction(p.node.op) && !is_merge(p.node.op) && groups.report == Report::Changes &&
         !groups.weight.counted && holds_sequence(p.types, groups.result) && all_readers(p, is_map);
}

bool goes_best_first(const OperatorPlanner& p, const plan::Store& merge) {
  const TypeKind kind = p.types.kind(merge.value_type);
  return p.node.op == Op::GrowKeyed && p.in_cycle() &&
         (kind == TypeKind::Min || kind == TypeKind::Max);
}

void plan_versions(OperatorPlanner& p) {
  plan::Store store = p.keyed_rows_of(StoreKind::Versions);
  store.best_first = goes_best_first(p, store);
  const StoreId versions = p.add(store);
  PathBuilder path = p.queued(p.port(), versions, plan::Pace::Rounds);
  path.give(path.on(StepKind::Insert, versions, path.row()));
  p.turn.runs.push_back(path.id());
}

}  // namespace

void plan_groups(OperatorPlanner& p) {
  if (p.out().ranked && !p.out().time) return plan_versions(p);
  plan::Store groups = p.keyed_rows_of(StoreKind::Groups);
  if (!info(p.node.op).has(kLastsAsInput)) groups.lifetime = plan::Lifetime::Forever;
  groups.result = is_keyed(p.node.op) ? p.types.part(p.out().type, 1) : p.out().type;
  groups.reducer = reducer_of(p.node);
  groups.functions = p.node.functions;
  groups.aggregation = p.node.aggregation;
  groups.keeps_rows = groups.weight.counted && !can_retract(p.node);
  groups.tallies = groups.keeps_rows && unites_sets(p.program, p.node);
  groups.best_first = goes_best_first(p, groups) && !groups.weight.counted;
  groups.seeded = emits_on_empty(p.node);
  groups.report = report_of(p);
  const bool early = retracts_early(p, groups);
  const StoreId id = p.add(groups);

  PathBuilder rows = p.queued(p.port(), id, p.pace());
  plan::Step accumulate = {.kind = StepKind::Accumulate, .stores = {id}, .in = rows.row()};
  if (early) accumulate.paths = {p.draft.edge_paths[{p.id, 0}]};
  rows.add(std::move(accumulate));
  if (!groups.weight.time) p.turn.runs.push_back(rows.id());

  const bool reports = groups.report != Report::Nothing;
  if (reports || p.out().delivery == Delivery::Items) {
    PathBuilder results = p.scheduled("results");
    results.give(results.on(reports ? StepKind::Flush : StepKind::Scan, id));
  }
}

}  // namespace hfc::planner
