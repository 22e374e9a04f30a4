#include "compiler/planner/path_builder.h"

#include "compiler/plan/signature.h"
#include "compiler/planner/costs.h"

namespace hfc::planner {

using plan::StepKind;
using plan::Variables;

Variables PathBuilder::row() const {
  return plan::first_variables(column_count(draft_.plan.declarations.types, path().row));
}

plan::Weight PathBuilder::weight() const { return weight_before(path(), path().steps.size()); }

Variables PathBuilder::add(plan::Step step) {
  step.origin = origin_of(owner_);
  const plan::Signature signed_as =
      signature(draft_.plan, draft_.flow, path(), path().steps.size(), step);
  for (const TypeId type : plan::column_types(draft_.plan.declarations.types, signed_as.gives)) {
    step.out.push_back(path().variables.add(type));
  }
  step.weight = signed_as.weight;
  step.cost = std::max(step.cost, cost_of(draft_.plan.declarations.types, draft_.flow, step));
  return path().steps.emplace_back(std::move(step)).out;
}

std::vector<plan::StoreId> PathBuilder::region() const {
  if (!weight().time) return {};
  return {draft_.stores[draft_.choices.timelines(owner_)[0]][0]};
}

Variables PathBuilder::evaluate(FunctionId function, const Variables& arguments) {
  return add(
      {.kind = StepKind::Evaluate, .function = function, .stores = region(), .in = arguments});
}

Variables PathBuilder::on(StepKind kind, plan::StoreId store, const Variables& in, uint32_t side) {
  return add({.kind = kind, .stores = {store}, .side = side, .in = in});
}

void PathBuilder::weigh(plan::Weight wanted) {
  if (weight() == wanted) return;
  add({.kind = wanted.counted ? StepKind::Weigh : StepKind::Repeat, .weight = wanted});
}

void PathBuilder::send(plan::PathId path, const Variables& row) {
  add({.kind = StepKind::Send, .paths = {path}, .in = row});
}

void PathBuilder::give(const Variables& row, uint32_t output) {
  const plan::PathId edge = draft_.edge_paths[{owner_, output}];
  weigh(draft_.flow.paths[edge].weight);
  send(edge, row);
}

void PathBuilder::if_ended(uint32_t port) {
  auto [sources, deferrals] = deciders_of_end(draft_, {owner_, port});
  add({.kind = StepKind::IfEnded, .stores = std::move(deferrals), .endpoints = std::move(sources)});
}

std::pair<std::vector<plan::EndpointId>, std::vector<plan::StoreId>> deciders_of_end(
    const Draft& draft, Port port) {
  std::pair<std::vector<plan::EndpointId>, std::vector<plan::StoreId>> found;
  for (const NodeId id : draft.choices.deciders_of_end(port)) {
    draft.endpoints[id] ? found.first.push_back(draft.endpoints[id])
                        : found.second.push_back(draft.stores[id][0]);
  }
  return found;
}

}  // namespace hfc::planner
