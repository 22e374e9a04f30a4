#include "compiler/ir/own_lattices.h"

#include "compiler/support/made_names.h"

namespace hfc {

std::map<TypeId, FunctionId> merge_functions(const Program& program) {
  std::map<TypeId, FunctionId> merges;
  for (const FunctionId id : program.functions.ids()) {
    const Function& function = program.functions[id];
    if (function.name.starts_with(kMergePrefix)) merges.emplace(function.result, id);
  }
  return merges;
}

std::set<uint32_t> globals_read_by(const Program& program, FunctionId function) {
  std::set<uint32_t> globals;
  std::set<FunctionId> seen;
  for (std::vector<FunctionId> pending = {function}; !pending.empty();) {
    const FunctionId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    walk(program.functions[id].body, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Call) pending.emplace_back(expr.index);
      if (expr.kind != ExprKind::Global) return;
      globals.insert(expr.index);
      pending.push_back(program.globals[expr.index].value);
    });
  }
  return globals;
}

}  // namespace hfc
