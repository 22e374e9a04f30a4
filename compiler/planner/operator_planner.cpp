#include "compiler/planner/operator_planner.h"

#include "compiler/planner/identity.h"

namespace hfc::planner {

OperatorPlanner::OperatorPlanner(Draft& draft, NodeId id)
    : draft(draft),
      program(draft.program),
      choices(draft.choices),
      types(draft.plan.declarations.types),
      id(id),
      node(program.nodes[id]),
      turn(draft.turns[id]) {}

plan::Lifetime OperatorPlanner::lifetime(size_t port) const {
  const bool forgets = node.inputs[port].lifetime == Lifetime::Tick && !in(port).time;
  return forgets ? plan::Lifetime::Tick : plan::Lifetime::Forever;
}

plan::Pace OperatorPlanner::pace(size_t port) const {
  const bool loops = draft.graph.same_cycle(id, node.inputs[port].from.node);
  return loops && !choices.follows_at_once({id, static_cast<uint32_t>(port)}) ? plan::Pace::Rounds
                                                                              : plan::Pace::Blocks;
}

plan::Store OperatorPlanner::rows_of(StoreKind kind, size_t port) const {
  return {.name = "",
          .kind = kind,
          .lifetime = lifetime(port),
          .row = in(port).type,
          .weight = weight_of(in(port))};
}

plan::Store OperatorPlanner::keyed_rows_of(StoreKind kind, size_t port) const {
  plan::Store store = rows_of(kind, port);
  const bool keyed = takes_pairs(node.op, port);
  store.key = key_columns(program, node, port);
  store.key_type = keyed ? types.part(store.row, 0) : types.unit();
  store.value_type = keyed ? types.part(store.row, 1) : store.row;
  return store;
}

StoreId OperatorPlanner::add(plan::Store store, std::string_view role) {
  store.name = draft.store_names.take(draft.name_for(id, role));
  store.origin = origin_of(id);
  store.identity = store_identity(draft.identities[id], role, store);
  if (store.weight.time) store.region = draft.stores[choices.timelines(id)[0]][0];
  return draft.stores[id].emplace_back(draft.flow.stores.add(std::move(store)));
}

plan::EndpointId OperatorPlanner::add(plan::Endpoint endpoint) {
  endpoint.name = draft.name_for(id, "");
  endpoint.origin = origin_of(id);
  endpoint.index = node.stream;
  return draft.endpoints[id] = draft.flow.endpoints.add(std::move(endpoint));
}

PathBuilder OperatorPlanner::queued(PathBuilder path, StoreId store, plan::Pace pace) const {
  draft.flow.paths[path.id()].queue = store;
  draft.flow.paths[path.id()].pace = pace;
  return path;
}

PathBuilder OperatorPlanner::queued(std::string_view role, StoreId store, plan::Pace pace) const {
  const plan::Store& rows = draft.flow.stores[store];
  return queued({draft, id, draft.add_path(id, role, rows.row, rows.weight)}, store, pace);
}

PathBuilder OperatorPlanner::scheduled(std::string_view role) const {
  return {draft, id, turn.runs.emplace_back(draft.add_path(id, role))};
}

PathBuilder OperatorPlanner::released(std::string_view role) const {
  const PathId path = turn.releases.emplace_back(draft.add_path(id, role));
  draft.flow.paths[path].phased = true;
  return {draft, id, path};
}

Variables OperatorPlanner::key_of(StoreId store, const Variables& row) const {
  return pick(row, draft.flow.stores[store].key);
}

Variables OperatorPlanner::value_of(StoreId store, const Variables& row) const {
  const plan::Store& of = draft.flow.stores[store];
  return pick(row, other_columns(types, of.row, of.key));
}

}  // namespace hfc::planner
