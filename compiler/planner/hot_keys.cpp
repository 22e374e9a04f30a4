#include "compiler/planner/hot_keys.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <set>
#include <span>

#include "compiler/analysis/columns.h"
#include "compiler/plan/sharing.h"

namespace hfc::planner {
namespace {

class HotKeyPlanner {
 public:
  HotKeyPlanner(Draft& draft, Transits& transits, const Reliances& reliances)
      : program_(draft.plan.declarations),
        graph_(draft.graph),
        flow_(draft.flow),
        transits_(transits),
        reliances_(reliances) {}

  void run() {
    for (const plan::PathId id : flow_.paths.ids()) {
      if (may_lend(flow_, flow_.paths[id]) && is_worth_sharing(id) && is_worth_lending(id)) {
        flow_.stores[flow_.paths[id].queue].lends = true;
        straying_.insert(id);
      }
      if (transits_.to(id)) even_out(id);
    }
    for (const plan::StoreId id : flow_.stores.ids()) {
      plan::Store& store = flow_.stores[id];
      store.scatters = may_scatter(flow_, id) && !graph_.in_cycle(NodeId(store.origin.index));
    }
    for (size_t next = 0; next < straying_.size(); ++next) {  // NOLINT: it grows meanwhile.
      for (const Reliance& reliance : reliances_[straying_[next]]) take_strays(reliance);
    }
  }

 private:
  // Not if the results would only go back to the owner as they are.
  bool is_worth_sharing(plan::PathId id) const {
    return llvm::all_of(reliances_[id], [&](const Reliance& reliance) {
      return reliance.computed || reliance.can_combine ||
             looked_up_by(flow_, flow_.paths[reliance.reader]);
    });
  }

  // Beside Facts a key has one row, so a pair is no more work than its task unless a closure
  // follows.
  bool is_worth_lending(plan::PathId id) const {
    const plan::Path& path = flow_.paths[id];
    const auto is_facts = [&](plan::StoreId side) {
      return flow_.stores[side].kind == plan::StoreKind::Facts;
    };
    if (llvm::none_of(sides_of(flow_, path.queue), is_facts)) return true;
    std::vector<std::span<const plan::Step>> pending = {
        {std::ranges::find(path.steps, plan::StepKind::Probe, &plan::Step::kind),
         path.steps.end()}};
    std::set<plan::PathId> reached;
    while (!pending.empty()) {
      const std::span<const plan::Step> steps = pending.back();
      pending.pop_back();
      for (const plan::Step& step : steps) {
        if (computes(step)) return true;
        for (const plan::PathId to : step.paths) {
          if (!flow_.paths[to].queue && reached.insert(to).second)
            pending.emplace_back(flow_.paths[to].steps);
        }
      }
    }
    return false;
  }
  bool computes(const plan::Step& step) const {
    return step.kind == plan::StepKind::Evaluate &&
           (program_.functions[step.function].params.size() != 1 ||
            llvm::is_contained(column_use(program_, step.function).result, ColumnUse::kComputed));
  }

  void even_out(plan::PathId id) {
    plan::Store& transit = flow_.stores[transits_.to(id)];
    if (transit.in_order || !looked_up_by(flow_, flow_.paths[id]) || !is_worth_sharing(id)) return;
    transit.evens_out = true;
    straying_.insert(id);
  }

  void take_strays(const Reliance& reliance) {
    if (reliance.can_combine) {
      plan::Store& groups = flow_.stores[flow_.paths[reliance.reader].queue];
      if (!groups.combines) groups.combines = groups.for_strays = true;
      return;
    }
    if (!transits_.to(reliance.reader)) {
      transits_.add(reliance.reader, reliance.key).for_strays = true;
      even_out(reliance.reader);
    }
    transits_.route(reliance.sender, transits_.to(reliance.reader));
  }

  const Program& program_;
  const Graph& graph_;
  plan::Dataflow& flow_;
  Transits& transits_;
  const Reliances& reliances_;
  // Those that may work on a hot key's rows away from their owner.
  llvm::SetVector<plan::PathId, std::vector<plan::PathId>, std::set<plan::PathId>> straying_;
};

}  // namespace

void share_hot_keys(Draft& draft, Transits& transits, const Reliances& reliances) {
  HotKeyPlanner(draft, transits, reliances).run();
}

}  // namespace hfc::planner
