#include "compiler/planner/unread_columns.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

#include "compiler/analysis/columns.h"

namespace hfc::planner {
namespace {

class UsedVariables {
 public:
  UsedVariables(const Program& program, const plan::Dataflow& flow)
      : program_(program), flow_(flow) {}

  const std::set<plan::Variable>& of(plan::PathId id) {
    if (const auto known = used_.find(id); known != used_.end()) return known->second;
    std::set<plan::Variable> used;
    for (const plan::Step& step : llvm::reverse(flow_.paths[id].steps)) {
      for (const uint32_t at : needed(step, used)) used.insert(step.in[at]);
    }
    return used_[id] = std::move(used);
  }

 private:
  // As places in the step's `in`.
  Columns needed(const plan::Step& step, const std::set<plan::Variable>& used_later) {
    Columns places = column_range(0, step.in.size());
    const bool gathers = step.kind == plan::StepKind::Exchange && !step.stores.empty() &&
                         flow_.stores[step.stores[0]].key.empty();
    if ((step.kind == plan::StepKind::Send || gathers) && !flow_.paths[step.paths[0]].queue) {
      std::erase_if(places,
                    [&](uint32_t at) { return !of(step.paths[0]).contains(plan::Variable(at)); });
    }
    if (step.kind != plan::StepKind::Evaluate ||
        program_.functions[step.function].params.size() != 1)
      return places;
    ColumnUse use = column_use(program_, step.function);
    for (const auto [copied, variable] : llvm::zip(use.result, step.out)) {
      if (used_later.contains(variable)) use.examined.insert(copied);
    }
    std::erase_if(places, [&](uint32_t at) { return !use.examined.contains(at); });
    return places;
  }

  const Program& program_;
  const plan::Dataflow& flow_;
  std::map<plan::PathId, std::set<plan::Variable>> used_;
};

}  // namespace

void find_unread_columns(const Program& declarations, plan::Dataflow& flow) {
  const Types& types = declarations.types;
  const auto kind_of = [&](TypeId type) {
    return types.kind(types.kind(type) == TypeKind::Option ? types.part(type, 0) : type);
  };
  UsedVariables used(declarations, flow);
  for (const plan::PathId id : flow.paths.ids()) {
    const plan::Path& path = flow.paths[id];
    if (path.steps.empty() || path.steps[0].kind != plan::StepKind::Read) continue;
    plan::Endpoint& input = flow.endpoints[path.steps[0].endpoints[0]];
    const std::vector<TypeId> columns = column_types(types, input.row);
    // Only rows of scalars are read a column at a time.
    if (input.kind != plan::EndpointKind::Input ||
        !llvm::all_of(columns, [&](TypeId type) { return is_primitive(kind_of(type)); })) {
      continue;
    }
    for (uint32_t at = 0; at < std::min(columns.size(), plan::kMostUnreadColumns); ++at) {
      if (kind_of(columns[at]) == TypeKind::String && !used.of(id).contains(path.steps[0].out[at]))
        input.unread.push_back(at);
    }
  }
}

}  // namespace hfc::planner
