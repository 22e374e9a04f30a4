// Operators that carry items from one tick to another.
#include "compiler/planner/operator_planner.h"

namespace hfc::planner {
namespace {

// The store that holds all that the input means.
StoreId store_input(OperatorPlanner& p) {
  if (p.choices.scans_feeder(p.id)) return p.draft.stores[p.node.inputs[0].from.node][0];
  const bool counts = weight_of(p.in()).counted;
  const StoreId store = p.add(p.rows_of(counts ? StoreKind::Counts : StoreKind::Log));
  PathBuilder path = counts ? p.queued(p.port(), store, p.pace()) : p.port();
  path.on(counts ? StepKind::Insert : StepKind::Append, store, path.row());
  if (counts) p.turn.runs.push_back(path.id());
  return store;
}

}  // namespace

void plan_defer(OperatorPlanner& p) {
  plan::Store store = p.rows_of(StoreKind::Deferred);
  store.lifetime = plan::Lifetime::Forever;
  store.stays = p.in().delivery != Delivery::Items && !store.weight.counted;
  store.wakes = p.node.op == Op::DeferTick;
  const StoreId held = p.add(store);
  p.port().on(StepKind::Append, held, p.port().row());
  PathBuilder due = p.scheduled("due");
  due.give(due.on(StepKind::Flush, held));
}

void plan_replay(OperatorPlanner& p) {
  const StoreId all = store_input(p);
  PathBuilder path = p.scheduled("all");
  if (p.node.op == Op::Seal) {
    path.if_ended(0);
    path.on(StepKind::Once, p.add({.name = "", .kind = StoreKind::Flag}, "fired"));
  }
  path.give(path.on(StepKind::Scan, all));
}

void plan_expire(OperatorPlanner& p) {
  const TypeId time = p.in(1).type;
  const StoreId kept = p.add({.name = "",
                              .kind = StoreKind::Expiring,
                              .row = p.types.tuple({time, p.in(0).type}),
                              .key = all_columns(p.types, time),
                              .key_type = time,
                              .value_type = p.in(0).type});
  PathBuilder items = p.port(0);
  items.on(StepKind::Append, kept,
           concat(items.evaluate(p.node.functions[0], items.row()), items.row()));
  p.port(1).on(StepKind::Advance, kept, p.port(1).row());
  PathBuilder changes = p.scheduled("changes");
  changes.give(changes.on(StepKind::Flush, kept));
}

}  // namespace hfc::planner
