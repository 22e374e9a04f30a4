// Operators that go by a time in their rows: the windows, align and asof_join.
#include "compiler/planner/operator_planner.h"

namespace hfc::planner {
namespace {

plan::Store counter(OperatorPlanner& p) {
  return {.name = "", .kind = StoreKind::Counter, .result = p.types.get(TypeKind::U64)};
}

// Where the rows go that missed a window. If nobody reads them, they are counted for a warning.
PathId path_for_late_rows(OperatorPlanner& p) {
  if (!p.draft.graph.readers({p.id, 1}).empty()) return p.draft.edge_paths[{p.id, 1}];
  plan::Store late = counter(p);
  late.warns = origin_of(p.id);
  PathBuilder path(p.draft, p.id, p.draft.add_path(p.id, "late", p.in().type));
  PathBuilder count(p.draft, p.id, p.draft.add_path(p.id, "count_late", p.types.unit()));
  count.on(StepKind::Accumulate, p.add(late, "late"));
  path.send(count.id(), {});
  return path.id();
}

// Left rows stay, and are corrected when a right row comes late.
void plan_live_asof_join(OperatorPlanner& p) {
  plan::Store store = p.keyed_rows_of(StoreKind::Matched);
  store.time = p.result_of(0);
  store.result = p.types.get(TypeKind::Option, {p.types.part(p.in(1).type, 1)});
  const StoreId both = p.add(store);
  for (const uint32_t side : {0, 1}) {
    PathBuilder path = p.port(side);
    const Variables value = pick(path.row(), field_columns(p.types, p.in(side).type, 1));
    const Variables time = path.evaluate(p.node.functions[side], value);
    path.on(StepKind::Append, both,
            side == 0 ? concat(path.row(), time)
                      : concat(concat(p.key_of(both, path.row()), time), value),
            side);
  }
  PathBuilder changes = p.scheduled("changes");
  changes.give(changes.on(StepKind::Flush, both));
}

}  // namespace

// The functions are the window's constants, and then the row's time.
void plan_window(OperatorPlanner& p) {
  plan::Store store =
      p.keyed_rows_of(p.node.op == Op::Sessions ? StoreKind::Sessions : StoreKind::Hopping);
  store.lifetime = plan::Lifetime::Forever;
  store.reducer = plan::Reducer::Aggregate;
  store.functions = {p.node.functions.begin(), p.node.functions.end() - 1};
  store.aggregation = p.node.aggregation;
  store.time = p.types.part(p.out().type, 1);
  store.result = p.types.part(p.out().type, 2);
  const StoreId windows = p.add(store);

  // Rows and the watermark have a path each, since all workers need the second.
  PathBuilder rows(p.draft, p.id,
                   p.draft.add_path(p.id, "rows", p.types.tuple({store.row, store.time})));
  Variables taken = rows.row();
  if (depends_on_arrival(*store.aggregation)) {
    taken = concat(taken, rows.on(StepKind::Accumulate, p.add(counter(p), "arrivals")));
  }
  rows.add({.kind = StepKind::Accumulate,
            .stores = {windows},
            .paths = {path_for_late_rows(p)},
            .in = taken});
  PathBuilder clock(p.draft, p.id, p.draft.add_path(p.id, "clock", store.time));
  clock.give(clock.on(StepKind::Advance, windows, clock.row()));

  PathBuilder port = p.port(0);
  const Variables time = port.evaluate(p.node.functions.back(), p.value_of(windows, port.row()));
  port.send(rows.id(), concat(port.row(), time));
  if (p.node.inputs[1].from) {
    // The watermark moves only once all of the tick's rows are in.
    const StoreId marks = p.add(p.rows_of(StoreKind::Buffer, 1), "watermarks");
    p.port(1).on(StepKind::Append, marks, p.port(1).row());
    PathBuilder advance = p.scheduled("advance");
    advance.send(clock.id(), advance.on(StepKind::Scan, marks));
  } else {
    port.send(clock.id(), time);
  }
  PathBuilder rest = p.scheduled("rest");
  rest.if_ended(0);
  rest.give(rest.on(StepKind::Flush, windows));
}

void plan_align(OperatorPlanner& p) {
  plan::Store store = p.rows_of(StoreKind::Align);
  store.lifetime = plan::Lifetime::Forever;
  store.time = p.result_of(0);
  const StoreId ahead = p.add(store);
  for (const uint32_t side : {0, 1}) {
    PathBuilder path = p.port(side);
    const Variables time = path.evaluate(p.node.functions[0], path.row());
    path.give(path.on(StepKind::Insert, ahead, concat(path.row(), time), side));
    PathBuilder rest = p.scheduled("rest");
    rest.if_ended(1 - side);
    rest.give(rest.on(StepKind::Flush, ahead, {}, side));
  }
}

// Left items that come before the right side is complete wait.
void plan_asof_join(OperatorPlanner& p) {
  if (p.out().delivery == Delivery::Signed) return plan_live_asof_join(p);
  plan::Store store = p.keyed_rows_of(StoreKind::ByTime, 1);
  store.time = p.result_of(1);
  store.result = p.types.get(TypeKind::Option, {store.value_type});
  const StoreId index = p.add(store);
  PathBuilder right = p.port(1);
  const Variables its_time = right.evaluate(p.node.functions[1], p.value_of(index, right.row()));
  right.on(StepKind::Append, index, concat(right.row(), its_time));

  plan::Store early = p.rows_of(StoreKind::Waiting);
  early.lifetime = plan::Lifetime::Tick;
  PathBuilder left = p.queued(p.port(0), p.add(early, "early"), plan::Pace::Opened);
  const Variables time =
      left.evaluate(p.node.functions[0], pick(left.row(), field_columns(p.types, early.row, 1)));
  left.give(concat(left.row(),
                   left.on(StepKind::Probe, index, concat(p.key_of(index, left.row()), time))));
  p.turn.opens.push_back(left.id());
}

}  // namespace hfc::planner
