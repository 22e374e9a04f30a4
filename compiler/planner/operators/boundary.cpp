// Where items enter and leave the graph.
#include "compiler/planner/operator_planner.h"

namespace hfc::planner {

using plan::EndpointKind;

void plan_source(OperatorPlanner& p) {
  PathBuilder path = p.scheduled("read");
  const bool is_timer = p.node.op == Op::SourceInterval;
  if (!p.node.functions.empty() && !is_timer) {
    // A repeat_iter is Δ+, so it too has nothing to add after tick 0.
    path.add({StepKind::IfFirstTick});
    return path.give(path.add({.kind = StepKind::Each, .in = path.evaluate(p.node.functions[0])}));
  }
  const plan::EndpointId source =
      p.add(plan::Endpoint{.name = "",
                           .kind = is_timer                 ? EndpointKind::Timer
                                   : reads_input(p.node.op) ? EndpointKind::Input
                                                            : EndpointKind::Inlet,
                           .row = p.out().type,
                           .weight = weight_of(p.out()),
                           .interval = is_timer ? p.node.functions[0] : FunctionId()});
  path.give(path.add({.kind = StepKind::Read, .endpoints = {source}}));
}

void plan_sink(OperatorPlanner& p) {
  PathBuilder path = p.port();
  path.add({StepKind::Count});
  for (const FunctionId closure : p.node.functions) path.evaluate(closure, path.row());
  if (p.node.op != Op::DestSink && p.node.op != Op::Send) return;

  const bool sends = p.node.op == Op::Send;
  plan::Endpoint sink = {.name = "",
                         .kind = sends ? EndpointKind::Outlet : EndpointKind::Output,
                         .row = p.in().type,
                         .weight = weight_of(p.in()),
                         .key = p.node.columns};
  if (!sink.key.empty()) sink.key_type = type_of_columns(p.types, sink.row, sink.key);
  if (sends) std::tie(sink.sources, sink.deferrals) = deciders_of_end(p.draft, {p.id, 0});
  path.add({.kind = sends ? StepKind::Exchange : StepKind::Emit,
            .endpoints = {p.add(std::move(sink))},
            .in = path.row()});
}

}  // namespace hfc::planner
