// Operators that handle each item on its own. The table of operators says how, in PerItem.
#include "compiler/planner/operator_planner.h"

namespace hfc::planner {
namespace {

// A loop of nothing but stateless operators goes round through a queue, not the stack.
void plan_queue(OperatorPlanner& p) {
  plan::Store queue = p.rows_of(StoreKind::Queue);
  queue.lifetime = plan::Lifetime::Passing;
  PathBuilder round = p.queued("round", p.add(queue), plan::Pace::Rounds);
  round.give(round.row());
  p.turn.runs.push_back(round.id());
  for (size_t port = 0; port < p.node.inputs.size(); ++port) {
    p.port(port).send(round.id(), p.port(port).row());
  }
}

std::vector<PathId> all_outputs(const OperatorPlanner& p) {
  std::vector<PathId> paths;
  for (uint32_t port = 0; port < p.node.outputs.size(); ++port) {
    paths.push_back(p.draft.edge_paths[{p.id, port}]);
  }
  return paths;
}

void plan_port(const OperatorPlanner& p, PathBuilder path) {
  const Variables item = path.row();
  const Variables subject = p.node.op == Op::Project   ? pick(item, p.node.columns)
                            : p.node.functions.empty() ? item
                                                       : path.evaluate(p.node.functions[0], item);
  switch (info(p.node.op).per_item) {
    case PerItem::Give:
      return path.give(subject);
    case PerItem::GiveEach:
      return path.give(path.add({.kind = StepKind::Each, .in = subject}));
    case PerItem::GiveAtoms:
      path.add({.kind = StepKind::Atoms, .paths = all_outputs(p), .in = subject});
      return;
    case PerItem::KeepIf:
      path.add({.kind = StepKind::Filter, .in = subject});
      return path.give(item);
    case PerItem::Require:
      path.add({.kind = StepKind::Require, .stores = path.region(), .in = subject});
      return path.give(item);
    case PerItem::Ignore:
      return path.give(item);
    case PerItem::RouteByNumber:
      path.add({.kind = StepKind::BranchOnNumber,
                .stores = path.region(),
                .paths = all_outputs(p),
                .in = concat(subject, item)});
      return;
    case PerItem::RouteByVariant:
      path.add({.kind = StepKind::BranchOnVariant, .paths = all_outputs(p), .in = subject});
      return;
  }
}

}  // namespace

void plan_stateless(OperatorPlanner& p) {
  if (p.choices.queues(p.id)) return plan_queue(p);
  for (size_t port = 0; port < p.node.inputs.size(); ++port) plan_port(p, p.port(port));
}

}  // namespace hfc::planner
