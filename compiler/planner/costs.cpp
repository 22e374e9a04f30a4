#include "compiler/planner/costs.h"

#include <algorithm>

namespace hfc::planner {
namespace {

using plan::Cost;
using plan::StepKind;
using plan::StoreKind;

bool keeps_values_in_order(const plan::Store& store, bool rows_leave) {
  const auto is_ordered = [&](const AggregateCall& call) {
    using enum AggregateKind;
    return call.kind == Median || call.kind == Top || call.kind == Bottom ||
           (rows_leave && (call.kind == Min || call.kind == Max || call.kind == CountDistinct));
  };
  return store.aggregation && std::ranges::any_of(store.aggregation->calls, is_ordered);
}

Cost cost_in_groups(const plan::Store& groups, StepKind step) {
  if (step == StepKind::Flush) {
    const Cost group = groups.key.empty() ? Cost::All : Cost::Group;
    return (groups.keeps_rows && !groups.tallies) || groups.weight.time ? group : Cost::Constant;
  }
  const bool in_order = groups.keeps_rows || groups.reducer == plan::Reducer::Merge ||
                        keeps_values_in_order(groups, groups.weight.counted);
  return step == StepKind::Accumulate && in_order ? Cost::Logarithmic : Cost::Constant;
}

// With one join and no test, every step of a search gives a match.
bool may_search_in_vain(const plan::Store& derived) {
  return derived.weight.counted || std::ranges::any_of(derived.rules, [](const plan::Rule& rule) {
           return rule.body.size() + (rule.body.size() > 1 ? rule.calls.size() : 0) > 2;
         });
}

}  // namespace

Cost cost_of(const Types& types, const plan::Dataflow& flow, const plan::Step& step) {
  if (step.stores.empty() || step.kind == StepKind::IfEnded) return Cost::Constant;
  const plan::Store& store = flow.stores[step.stores[0]];
  if (store.kind == StoreKind::History && plan::coordinates(types, store.time) == 1)
    return Cost::Logarithmic;
  if (step.kind == StepKind::Scan && store.lifetime == plan::Lifetime::Forever) return Cost::All;
  const auto when = [](bool holds, Cost cost) { return holds ? cost : Cost::Constant; };
  switch (store.kind) {
    case StoreKind::Groups:
      return cost_in_groups(store, step.kind);
    case StoreKind::Rows:
      return when(store.ordered, Cost::Logarithmic);
    case StoreKind::Versions:
      return Cost::Group;
    case StoreKind::Sums:
      return when(store.weight.time && step.kind == StepKind::Flush, Cost::Group);
    case StoreKind::Relation:
      return when(step.kind == StepKind::Intersect, Cost::Group);
    case StoreKind::Sorter:
      return when(step.kind == StepKind::Scan, Cost::Logarithmic);
    case StoreKind::Rolling:
    case StoreKind::Hopping:
      return when(keeps_values_in_order(store, store.kind == StoreKind::Rolling),
                  Cost::Logarithmic);
    case StoreKind::Expiring:
    case StoreKind::Sessions:
    case StoreKind::ByTime:
    case StoreKind::Matched:
      return Cost::Logarithmic;
    case StoreKind::Tuples:
      if (step.kind != StepKind::Derive)
        return when(step.kind == StepKind::Flush, Cost::Logarithmic);
      return when(
          std::ranges::any_of(
              step.stores, [&](plan::StoreId id) { return may_search_in_vain(flow.stores[id]); }),
          Cost::Group);
    // clang-format off
    case StoreKind::Probes: case StoreKind::Absent: case StoreKind::Facts:
    case StoreKind::Unmatched: case StoreKind::Keys: case StoreKind::Set: case StoreKind::Counts:
    case StoreKind::Changes: case StoreKind::Accumulator: case StoreKind::Counter:
    case StoreKind::Flag: case StoreKind::Log: case StoreKind::Buffer: case StoreKind::Deferred:
    case StoreKind::Queue: case StoreKind::Waiting: case StoreKind::Align: case StoreKind::Region:
    case StoreKind::History: case StoreKind::Transit:
      // clang-format on
      break;
  }
  return Cost::Constant;
}

}  // namespace hfc::planner
