// Operators whose result depends on the order of their input.
#include "compiler/planner/operator_planner.h"

namespace hfc::planner {
namespace {

void plan_keyed_scan(OperatorPlanner& p) {
  plan::Store groups = p.keyed_rows_of(StoreKind::Groups);
  groups.reducer = plan::Reducer::Scan;
  groups.functions = p.node.functions;
  groups.result = p.result_of(1);
  const StoreId id = p.add(groups);
  PathBuilder path = p.queued(p.port(), id, p.pace());
  path.give(concat(p.key_of(id, path.row()), path.on(StepKind::Accumulate, id, path.row())));
  p.turn.runs.push_back(path.id());
}

}  // namespace

void plan_running(OperatorPlanner& p) {
  if (p.node.op == Op::ScanKeyed) return plan_keyed_scan(p);
  PathBuilder path = p.port();
  const Variables item = path.row();
  if (p.node.functions.empty()) {
    const StoreId next = p.add({.name = "",
                                .kind = StoreKind::Counter,
                                .lifetime = p.lifetime(),
                                .result = p.types.get(TypeKind::I64)});
    return path.give(concat(path.on(StepKind::Accumulate, next), item));
  }
  const bool rolls = p.node.aggregation.has_value();
  plan::Store store =
      rolls ? p.keyed_rows_of(StoreKind::Rolling) : p.rows_of(StoreKind::Accumulator);
  store.reducer = rolls ? plan::Reducer::Aggregate : plan::Reducer::Scan;
  store.functions = p.node.functions;
  store.aggregation = p.node.aggregation;
  store.result = rolls ? p.program.functions[store.aggregation->finish].result : p.result_of(1);
  path.give(concat(rolls ? item : Variables(), path.on(StepKind::Accumulate, p.add(store), item)));
}

void plan_chain(OperatorPlanner& p) {
  p.port(0).give(p.port(0).row());
  PathBuilder later =
      p.queued(p.port(1), p.add(p.rows_of(StoreKind::Waiting, 1)), plan::Pace::Opened);
  later.give(later.row());
  p.turn.opens.push_back(later.id());
}

void plan_sort(OperatorPlanner& p) {
  PathBuilder path = p.port();
  const bool by_key = !p.node.functions.empty();
  plan::Store sorter = p.rows_of(StoreKind::Sorter);
  sorter.key_type = by_key ? p.result_of(0) : sorter.row;
  sorter.value_type = by_key ? sorter.row : p.types.unit();
  sorter.key = all_columns(p.types, sorter.key_type);
  if (by_key) sorter.row = p.types.tuple({sorter.key_type, sorter.value_type});
  const StoreId id = p.add(sorter);
  const Variables key = by_key ? path.evaluate(p.node.functions[0], path.row()) : Variables();
  path.on(StepKind::Append, id, concat(key, path.row()));
  PathBuilder sorted = p.scheduled("sorted");
  const Variables row = sorted.on(StepKind::Scan, id);
  sorted.give(by_key ? p.value_of(id, row) : row);
}

void plan_zip(OperatorPlanner& p) {
  std::vector<StoreId> sides;
  for (const size_t port : {0, 1}) {
    sides.push_back(p.add(p.rows_of(StoreKind::Buffer, port), port == 0 ? "left" : "right"));
    p.port(port).on(StepKind::Append, sides.back(), p.port(port).row());
  }
  PathBuilder pairs = p.scheduled("pairs");
  pairs.give(pairs.add({.kind = StepKind::Zip, .stores = sides}));
}

}  // namespace hfc::planner
