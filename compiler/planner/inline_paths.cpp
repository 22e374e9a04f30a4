#include "compiler/planner/inline_paths.h"

#include <llvm/ADT/STLExtras.h>

namespace hfc::planner {
namespace {

using plan::Path;
using plan::PathId;
using plan::Step;
using plan::StepKind;

// Each step may nest the rest of its path one deeper in the C++.
constexpr size_t kLongestPath = 40;

// Whether the row goes on from it once, as it came.
bool lets_row_pass(const Step& step) {
  return llvm::is_contained(std::array{StepKind::Send, StepKind::Count, StepKind::Emit,
                                       StepKind::Exchange, StepKind::Append},
                            step.kind);
}

class Inliner {
 public:
  explicit Inliner(plan::Dataflow& flow) : flow_(flow), senders_(flow.paths.size()) {
    for (const Path& path : flow.paths) {
      for (const Step& step : path.steps) {
        for (const PathId target : step.paths) ++senders_[target];
      }
    }
  }

  void run() {
    for (const PathId id : flow_.paths.ids()) {
      if (is_used(id)) inline_into(flow_.paths[id]);
    }
    drop_unused();
  }

 private:
  bool is_used(PathId id) const {
    return senders_[id] > 0 || flow_.paths[id].queue || !flow_.paths[id].row;
  }

  bool should_inline(const Path& path, size_t position) const {
    const Step& step = path.steps[position];
    if (step.kind != StepKind::Send) return false;
    const Path& target = flow_.paths[step.paths[0]];
    if (target.queue || &target == &path) return false;
    if (target.steps.empty()) return true;
    if (senders_[step.paths[0]] != 1 || path.steps.size() + target.steps.size() > kLongestPath) {
      return false;
    }
    if (position + 1 == path.steps.size()) return true;
    const auto is_probe = [](const Step& later) { return later.kind == StepKind::Probe; };
    return llvm::all_of(target.steps, lets_row_pass) && llvm::none_of(path.steps, is_probe);
  }

  void inline_into(Path& path) {
    for (size_t position = 0; position < path.steps.size();) {
      if (!should_inline(path, position)) {
        ++position;
        continue;
      }
      const auto at = path.steps.begin() + static_cast<ptrdiff_t>(position);
      Path& target = flow_.paths[at->paths[0]];
      --senders_[at->paths[0]];
      plan::Variables renamed = at->in;
      std::vector<Step> steps = std::exchange(target.steps, {});
      for (Step& step : steps) {
        for (plan::Variable& variable : step.in) variable = renamed[variable.index];
        for (plan::Variable& variable : step.out) {
          variable = renamed.emplace_back(path.variables.add(target.variables[variable]));
        }
      }
      path.steps.insert(path.steps.erase(at), steps.begin(), steps.end());
    }
  }

  void drop_unused() {
    plan::List<Path> kept;
    plan::List<PathId, Path> renumbered(flow_.paths.size());
    for (const PathId id : flow_.paths.ids()) {
      if (is_used(id)) renumbered[id] = kept.add(std::move(flow_.paths[id]));
    }
    const auto renumber = [&](std::vector<PathId>& ids) {
      for (PathId& id : ids) id = renumbered[id];
    };
    for (Path& path : kept) {
      for (Step& step : path.steps) renumber(step.paths);
    }
    for (plan::Stratum& stratum : flow_.schedule) {
      for (auto* ids : {&stratum.releases, &stratum.runs, &stratum.opens}) renumber(*ids);
    }
    flow_.paths = std::move(kept);
  }

  plan::Dataflow& flow_;
  plan::List<size_t, Path> senders_;
};

}  // namespace

void inline_paths(plan::Dataflow& flow) { Inliner(flow).run(); }

}  // namespace hfc::planner
