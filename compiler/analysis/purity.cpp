#include "compiler/analysis/purity.h"

#include <algorithm>

namespace hfc {
namespace {

Effects either(Effects a, Effects b) {
  return {a.prints || b.prints, std::max(a.variation, b.variation), a.may_not_end || b.may_not_end};
}

// Leaves out those of the functions that it calls, which go to `calls`.
template <class Calls>
Effects own_effects(const Function& function, const Calls& calls) {
  if (!function.header.empty() && !function.assumed_pure) return {.variation = Varies::Freely};
  Effects all;
  walk(function.body, [&](const Expr& expr) {
    if (expr.kind == ExprKind::Call) calls(FunctionId(expr.index));
    if (expr.kind == ExprKind::While) all.may_not_end = true;
    if (expr.kind != ExprKind::Builtin || builtin_effect(expr.builtin) != Effect::Impure) return;
    all = either(all, expr.is(Builtin::Print) || expr.is(Builtin::PrintError) ||
                              expr.is(Builtin::Reject) || expr.is(Builtin::WakeAt)
                          ? Effects{.prints = true}
                          : Effects{.variation = expr.is(Builtin::CurrentTick) ? Varies::WithTick
                                                                               : Varies::Freely});
  });
  return all;
}

}  // namespace

Purity::Purity(const Program& program) : effects_(program.functions.size()) {
  Store<std::vector<FunctionId>, Function> callers(program.functions.size());
  std::vector<FunctionId> changed;
  for (const FunctionId id : program.functions.ids()) {
    effects_[id] = own_effects(program.functions[id],
                               [&](FunctionId callee) { callers[callee].push_back(id); });
    if (effects_[id] != Effects{}) changed.push_back(id);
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

Effects reachable_effects(const Program& program, const Node& node) {
  Effects all;
  std::vector<FunctionId> reached = functions_of(node);
  const auto reach = [&](FunctionId callee) {
    if (std::ranges::count(reached, callee) == 0) reached.push_back(callee);
  };
  for (size_t i = 0; i < reached.size(); ++i)
    all = either(all, own_effects(program.functions[reached[i]], reach));
  return all;
}

}  // namespace hfc
