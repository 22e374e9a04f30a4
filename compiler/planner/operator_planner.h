// What the files in operators/ plan one operator with.
#pragma once

#include "compiler/planner/path_builder.h"

namespace hfc::planner {

using plan::PathId;
using plan::StepKind;
using plan::StoreId;
using plan::StoreKind;
using plan::Variables;

class OperatorPlanner {
 public:
  OperatorPlanner(Draft& draft, NodeId id);

  Draft& draft;
  const Program& program;
  const Choices& choices;
  Types& types;
  const NodeId id;
  const Node& node;
  Turn& turn;

  const Output& in(size_t port = 0) const { return program[node.inputs[port].from]; }
  const Output& out(size_t port = 0) const { return node.outputs[port]; }
  TypeId result_of(size_t function) const {
    return program.functions[node.functions[function]].result;
  }
  bool in_cycle() const { return draft.graph.in_cycle(id); }
  // Tick for a 'tick port, else Forever.
  plan::Lifetime lifetime(size_t port = 0) const;
  // Rounds for a port whose rows must wait for the next round of the operator's cycle, else Blocks.
  plan::Pace pace(size_t port = 0) const;

  // The start of a store for the rows of a port, which lasts as long as the port says.
  plan::Store rows_of(StoreKind kind, size_t port = 0) const;
  // The same with a key: the first half of each pair or, if the operator has no key, ().
  plan::Store keyed_rows_of(StoreKind kind, size_t port = 0) const;
  StoreId add(plan::Store store, std::string_view role = "");
  plan::EndpointId add(plan::Endpoint endpoint);

  PathBuilder port(size_t index = 0) const { return {draft, id, draft.port_paths[id][index]}; }
  // Makes a path's rows wait in a store, and be taken a block at a time.
  PathBuilder queued(PathBuilder path, StoreId store, plan::Pace pace) const;
  // A new path for the rows of a store, in which they wait.
  PathBuilder queued(std::string_view role, StoreId store, plan::Pace pace) const;
  // A new path that the schedule runs in the operator's turn, or releases.
  PathBuilder scheduled(std::string_view role) const;
  PathBuilder released(std::string_view role) const;

  // The variables of a row that are a store's key, and its value.
  Variables key_of(StoreId store, const Variables& row) const;
  Variables value_of(StoreId store, const Variables& row) const;
};

// One for each family of operators.
void plan_source(OperatorPlanner& p);
void plan_sink(OperatorPlanner& p);
void plan_stateless(OperatorPlanner& p);
void plan_join(OperatorPlanner& p);
void plan_intersection(OperatorPlanner& p);
void plan_sieve(OperatorPlanner& p);
void plan_groups(OperatorPlanner& p);  // Reductions, grow, delta and upsert.
void plan_unique(OperatorPlanner& p);
void plan_integrate(OperatorPlanner& p);
void plan_difference(OperatorPlanner& p);
void plan_chain(OperatorPlanner& p);
void plan_running(OperatorPlanner& p);
void plan_sort(OperatorPlanner& p);
void plan_zip(OperatorPlanner& p);
void plan_defer(OperatorPlanner& p);
void plan_replay(OperatorPlanner& p);
void plan_expire(OperatorPlanner& p);
void plan_window(OperatorPlanner& p);
void plan_align(OperatorPlanner& p);
void plan_asof_join(OperatorPlanner& p);
void plan_timeline(OperatorPlanner& p);
void plan_as_of(OperatorPlanner& p);

// Shared by those. Adds differences up in a store of Sums, whose queued path is given, and gives
// what then shows.
void flush_sums(OperatorPlanner& p, StoreId sums, PathBuilder queued);
// Tests a match of a join, which has a row for each input, and gives its result.
void give_match(OperatorPlanner& p, PathBuilder& path, const std::vector<Variables>& rows,
                const std::vector<JoinCondition>& conditions);

}  // namespace hfc::planner
