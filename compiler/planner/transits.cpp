#include "compiler/planner/transits.h"

#include "compiler/analysis/columns.h"

namespace hfc::planner {

plan::StoreId Transits::to(plan::PathId path) const {
  const auto found = by_path_.find(path);
  return found == by_path_.end() ? plan::StoreId() : found->second;
}

plan::Store& Transits::add(plan::PathId to, const SplitKey& key) {
  Types& types = draft_.plan.declarations.types;
  const plan::Path& path = draft_.flow.paths[to];
  by_path_[to] =
      draft_.flow.stores.add({.name = draft_.store_names.take("to_" + path.name),
                              .kind = plan::StoreKind::Transit,
                              .origin = path.origin,
                              .lifetime = plan::Lifetime::Passing,
                              .row = path.row,
                              .weight = path.weight,
                              .key = key.columns,
                              .key_type = key.type ? key.type : types.unit(),
                              .value_type = type_of_columns(
                                  types, path.row, other_columns(types, path.row, key.columns))});
  return draft_.flow.stores[by_path_[to]];
}

plan::Step& Transits::route(Sender sender, plan::StoreId transit) {
  plan::Step& step = draft_.flow.paths[sender.first].steps[sender.second];
  if (step.kind != plan::StepKind::Send && step.stores != std::vector{transit})
    throw plan::PlanError("only a send can become an exchange");
  step.kind = plan::StepKind::Exchange;
  step.stores = {transit};
  return step;
}

}  // namespace hfc::planner
