// What a plan's stores and paths allow workers to share. The planner chooses among that, and the
// verifier holds any plan to it.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::plan {

// Whether a result for some rows can be merged with that for later ones.
inline bool merges_partial_results(const Store& store) {
  if (store.kind != StoreKind::Groups || store.best_first) return false;
  if (!store.weight.counted)
    return store.reducer == Reducer::Aggregate || store.reducer == Reducer::Merge;
  return store.weight == kDifference && store.reducer == Reducer::Aggregate && !store.keeps_rows &&
         store.aggregation;
}
// Of such a store. Under deletions only sums can forget their values.
inline bool has_small_partial_results(const Store& store) {
  const auto only_sums = [](const AggregateCall& call) {
    using enum AggregateKind;
    constexpr std::array kOfSums = {Count,      Sum,         Mean, Variance, Stddev,
                                    Covariance, Correlation, Any,  All};
    return std::ranges::count(kOfSums, call.kind) != 0;
  };
  return !store.weight.counted || std::ranges::all_of(store.aggregation->calls, only_sums);
}
// Whether all workers work on it.
inline bool is_shared(const Store& store) { return store.split || store.combines; }
// Whether each worker has a clock or a frontier, which the store itself passes on to the others.
inline bool shares_clock(const Store& store) {
  return store.split && (store.kind == StoreKind::Region || store.kind == StoreKind::Expiring);
}
inline bool runs_on_all_workers(const Dataflow& flow, const Path& path) {
  return path.queue ? is_shared(flow.stores[path.queue]) : path.on_all_workers;
}

// The first store of one of these kinds that a path works on, if any.
inline StoreId store_of(const Dataflow& flow, const Path& path,
                        std::initializer_list<StoreKind> kinds) {
  for (const Step& step : path.steps) {
    if (!step.stores.empty() && std::ranges::count(kinds, flow.stores[step.stores[0]].kind) != 0)
      return step.stores[0];
  }
  return {};
}
inline StoreId window_of(const Dataflow& flow, const Path& path) {
  return store_of(flow, path, {StoreKind::Hopping, StoreKind::Sessions});
}

// If its rows only look up a split store, which is complete by then: that store, or one side of it.
inline StoreId looked_up_by(const Dataflow& flow, const Path& path) {
  if (!path.queue || path.pace != Pace::Opened) return {};
  const Store& queue = flow.stores[path.queue];
  if (!queue.split || queue.copied) return {};
  if (is_side(queue) && queue.lifetime == Lifetime::Passing)
    return sides_of(flow, path.queue)[side_of(flow, path.queue) == 0 ? 1 : 0];
  return queue.kind == StoreKind::Waiting ? store_of(flow, path, {StoreKind::ByTime}) : StoreId();
}

// Whether any worker could make the pairs of its rows, given those and their partners.
inline bool may_lend(const Dataflow& flow, const Path& path) {
  return path.queue && is_side_of_join(flow.stores[path.queue]) && flow.stores[path.queue].split &&
         std::ranges::count(path.steps, StepKind::Probe, &Step::kind) == 1;
}

// Of the first side of a join outside any cycle: whether both keep plain rows, equally long.
inline bool may_scatter(const Dataflow& flow, StoreId first) {
  const auto keeps_plain_rows = [&](StoreId id) {
    const Store& side = flow.stores[id];
    return (side.kind == StoreKind::Rows || side.kind == StoreKind::Absent) && side.lends &&
           !side.threshold && side.weight == flow.stores[first].weight && !side.weight.ranked &&
           !side.weight.time && side.lifetime == flow.stores[first].lifetime;
  };
  return !flow.stores[first].beside && std::ranges::all_of(sides_of(flow, first), keeps_plain_rows);
}

// The join that may scatter the path's rows, if there is one.
inline StoreId scattered_by(const Dataflow& flow, const Path& path) {
  const StoreId join = path.queue ? first_side(flow, path.queue) : StoreId();
  return join && flow.stores[join].scatters ? join : StoreId();
}

}  // namespace hfc::plan
