#include "compiler/analysis/purity.h"

namespace hfc {
namespace {

Effects either(Effects a, Effects b) { return {a.prints || b.prints, a.varies || b.varies}; }

}  // namespace

Purity::Purity(const Program& program) : effects_(program.functions.size()) {
  Store<std::vector<FunctionId>, Function> callers(program.functions.size());
  std::vector<FunctionId> changed;
  for (const FunctionId id : program.functions.ids()) {
    const Function& function = program.functions[id];
    Effects& effects = effects_[id];
    effects.varies = !function.header.empty() && !function.assumed_pure;
    walk(function.body, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Call) callers[FunctionId(expr.index)].push_back(id);
      if (expr.kind != ExprKind::Builtin || builtin_effect(expr.builtin) != Effect::Impure) return;
      (expr.builtin == Builtin::Print ? effects.prints : effects.varies) = true;
    });
    if (!effects.pure()) changed.push_back(id);
  }
  while (!changed.empty()) {
    const FunctionId callee = changed.back();
    changed.pop_back();
    for (const FunctionId caller : callers[callee]) {
      const Effects merged = either(effects_[caller], effects_[callee]);
      if (std::exchange(effects_[caller], merged) != merged) changed.push_back(caller);
    }
  }
}

Effects Purity::of(const Node& node) const {
  Effects all;
  for (const FunctionId function : functions_of(node)) all = either(all, effects_[function]);
  return all;
}

std::vector<FunctionId> functions_of(const Node& node) {
  std::vector<FunctionId> all = node.functions;
  if (!node.aggregation) return all;
  for (const AggregateCall& call : node.aggregation->calls) {
    if (call.argument) all.push_back(call.argument);
    if (call.limit) all.push_back(call.limit);
  }
  all.push_back(node.aggregation->finish);
  return all;
}

}  // namespace hfc
