// Operators that keep a count, or just a mark, for each distinct item.
#include "compiler/planner/operator_planner.h"

namespace hfc::planner {
namespace {

// The join whose table it shares has planned its work.
void send_to_facts(OperatorPlanner& p, Port join) {
  const StoreId facts = p.draft.stores[join.node][join.index];
  for (const PathId id : p.draft.turns[join.node].runs) {
    if (p.draft.flow.paths[id].queue == facts) p.port().send(id, p.port().row());
  }
}

// Holds each change until its time is complete.
void plan_timed_changes(OperatorPlanner& p) {
  const StoreId held = p.add(p.rows_of(StoreKind::Changes));
  p.port().on(StepKind::Append, held, p.port().row());
  PathBuilder complete = p.scheduled("complete");
  const Variables change = complete.on(StepKind::Flush, held);
  complete.give(concat(change, complete.add({StepKind::Unweigh})));
}

// This tick's items count for, and the previous tick's against.
PathBuilder compare_ticks(OperatorPlanner& p, StoreId changes) {
  const PathBuilder queued = p.queued("changes", changes, p.pace());
  plan::Store items = p.rows_of(StoreKind::Deferred);
  items.lifetime = plan::Lifetime::Forever;
  const StoreId previous = p.add(items, "previous");
  PathBuilder now = p.port();
  now.on(StepKind::Append, previous, now.row());
  now.weigh(plan::kDifference);
  now.send(queued.id(), now.row());
  PathBuilder before = p.scheduled("previous");
  const Variables item = before.on(StepKind::Flush, previous);
  before.weigh(plan::kDifference);
  before.add({StepKind::Negate});
  before.send(queued.id(), item);
  return queued;
}

}  // namespace

void flush_sums(OperatorPlanner& p, StoreId sums, PathBuilder queued) {
  queued.on(StepKind::Insert, sums, queued.row());
  PathBuilder shown = p.scheduled("shown");
  shown.give(shown.on(StepKind::Flush, sums));
}

void plan_unique(OperatorPlanner& p) {
  if (const std::optional<Port> join = p.choices.shared_with(p.id)) return send_to_facts(p, *join);
  plan::Store set = p.rows_of(p.in().time ? StoreKind::Sums : StoreKind::Set);
  set.distinct = true;
  const StoreId id = p.add(set);
  if (set.weight.time) return flush_sums(p, id, p.queued(p.port(), id, p.pace()));
  // Even in a cycle it runs as soon as it has a block: a round's duplicates then never pile up.
  PathBuilder path = p.queued(p.port(), id, plan::Pace::Blocks);
  path.on(StepKind::Insert, id, path.row());
  path.give(path.row());
  p.turn.runs.push_back(path.id());
}

void plan_integrate(OperatorPlanner& p) {
  PathBuilder own = p.port();
  Variables item = own.row();
  own.add({.kind = StepKind::Weigh, .in = {item.back()}, .weight = plan::kDifference});
  item.pop_back();
  // Else the join that reads it keeps the counts.
  if (p.node.inputs[0].lifetime != Lifetime::Live) return own.give(item);
  const StoreId sums = p.add({.name = "",
                              .kind = StoreKind::Sums,
                              .row = p.out().type,
                              .weight = plan::kDifference,
                              .warns = origin_of(p.id),
                              .distinct = p.node.inputs[0].distinct});
  const PathBuilder queued = p.queued("sums", sums, p.pace());
  own.send(queued.id(), item);
  flush_sums(p, sums, queued);
}

// Adds up a tick's differences, and passes on those that do not cancel.
void plan_difference(OperatorPlanner& p) {
  const Op op = p.node.op;
  if (p.in().time) return op == Op::Enter ? plan_stateless(p) : plan_timed_changes(p);
  plan::Store store = p.rows_of(StoreKind::Changes);
  store.weight = plan::kDifference;
  store.lifetime = op == Op::Unpersist ? plan::Lifetime::Tick : plan::Lifetime::Passing;
  store.distinct =
      (op == Op::Changes || op == Op::Enter) && p.choices.is_set(p.node.inputs[0].from);
  const StoreId changes = p.add(store);
  PathBuilder queued =
      op == Op::Diff ? compare_ticks(p, changes) : p.queued(p.port(), changes, p.pace());
  queued.on(StepKind::Insert, changes, queued.row());
  if (op == Op::Unpersist) {
    PathBuilder added = p.scheduled("added");
    return added.give(added.on(StepKind::Scan, changes));
  }
  PathBuilder left = p.released("left");
  const Variables item = left.on(StepKind::Flush, changes);
  left.give(op == Op::Changes ? concat(item, left.add({StepKind::Unweigh})) : item);
}

}  // namespace hfc::planner
