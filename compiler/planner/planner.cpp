#include "compiler/planner/planner.h"

#include <algorithm>

#include "compiler/analysis/signature.h"
#include "compiler/planner/exchanges.h"
#include "compiler/planner/identity.h"
#include "compiler/planner/inline_paths.h"
#include "compiler/planner/operator_planner.h"
#include "compiler/planner/rules.h"
#include "compiler/planner/schedule.h"
#include "compiler/planner/unread_columns.h"

namespace hfc {
namespace planner {
namespace {

void plan_operator(OperatorPlanner& p) {
  switch (family(p.node.op)) {
    case Family::Source:
      return plan_source(p);
    case Family::Sink:
      return plan_sink(p);
    case Family::Stateless:
    case Family::Persist:  // It changes only what the items mean.
      return plan_stateless(p);
    case Family::Chain:
      return plan_chain(p);
    case Family::Difference:
      return plan_difference(p);
    case Family::Unique:
      return plan_unique(p);
    case Family::Join:
      return is_lookup_join(p.node) ? plan_join(p) : plan_intersection(p);
    case Family::Sieve:
      return plan_sieve(p);
    case Family::Reduction:
    case Family::Grow:
    case Family::Delta:
    case Family::Upsert:
      return plan_groups(p);
    case Family::Running:
      return plan_running(p);
    case Family::Sort:
      return plan_sort(p);
    case Family::Zip:
      return plan_zip(p);
    case Family::Defer:
      return plan_defer(p);
    case Family::Replay:
      return plan_replay(p);
    case Family::Integrate:
      return plan_integrate(p);
    case Family::Expire:
      return plan_expire(p);
    case Family::Window:
      return plan_window(p);
    case Family::Align:
      return plan_align(p);
    case Family::AsofJoin:
      return plan_asof_join(p);
    case Family::Timeline:
      return plan_timeline(p);
    case Family::AsOf:
      return plan_as_of(p);
  }
}

// Operators whose endpoints or stores others use come first. Timers and timelines come in the order
// of their identities, since checkpoints know them by number.
std::vector<NodeId> planning_order(const Draft& draft) {
  constexpr std::array kFirst = {Family::Source, Family::Defer, Family::Timeline, Family::Reduction,
                                 Family::Join};
  std::vector<NodeId> order;
  for (const NodeId id : draft.program.nodes.ids()) order.push_back(id);
  std::ranges::stable_sort(order, {}, [&](NodeId id) {
    const Op op = draft.program.nodes[id].op;
    return std::pair(std::ranges::find(kFirst, family(op)),
                     op == Op::SourceInterval || op == Op::Timeline ? draft.identities[id] : 0);
  });
  return order;
}

plan::Plan start_plan(const Program& program) {
  plan::Plan plan;
  plan.declarations = program;
  plan.declarations.nodes = {};
  plan.declarations.delivered = false;
  plan.declarations.types.get(TypeKind::I64);  // For differences.
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    plan.batch_inputs.push_back(is_batch_input(program, i));
  }
  plan.waits_for_end = waits_for_end(program);
  return plan;
}

plan::Dataflow& add_dataflow(plan::Plan& plan, const Program& program, PlanDigest& digest,
                             const Fragment& fragment = {}) {
  Draft draft(program, plan, fragment.identities);
  draft.flow.part = fragment.part;
  draft.flow.sharded = fragment.sharded;
  draft.flow.teamed =
      std::find(fragment.teamed.begin(), fragment.teamed.end(), true) != fragment.teamed.end();
  for (const NodeId id : planning_order(draft)) {
    OperatorPlanner planner(draft, id);
    if (!planner.node.in_rule) plan_operator(planner);
  }
  plan_rules(draft);
  draft.flow.schedule = make_schedule(draft);
  if (!plan.for_cluster || draft.flow.teamed) place_exchanges(draft, fragment.teamed);
  inline_paths(draft.flow);
  find_unread_columns(plan.declarations, draft.flow);
  digest.add(draft.identities, draft.flow);
  return plan.dataflows.emplace_back(std::move(draft.flow));
}

}  // namespace
}  // namespace planner

plan::Plan make_plan(const Program& program) {
  plan::Plan plan = planner::start_plan(program);
  planner::PlanDigest digest;
  planner::add_dataflow(plan, program, digest);
  plan.digest = digest.finish(plan);
  return plan;
}

plan::Plan make_cluster_plan(const Program& program, const std::vector<Fragment>& fragments,
                             std::vector<plan::Channel> channels) {
  plan::Plan plan = planner::start_plan(program);
  plan.for_cluster = true;
  plan.channels = std::move(channels);
  planner::PlanDigest digest;
  Program piece = program;
  for (const Fragment& fragment : fragments) {
    piece.nodes = fragment.nodes;
    planner::add_dataflow(plan, piece, digest, fragment);
  }
  plan.digest = digest.finish(plan);
  return plan;
}

}  // namespace hfc
