#include "compiler/plan/verifier.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>
#include <span>

#include "compiler/ir/text/spelling.h"
#include "compiler/ir/verifier.h"
#include "compiler/plan/sharing.h"
#include "compiler/plan/signature.h"
#include "compiler/plan/verify_rules.h"
#include "compiler/plan/verify_stores.h"
#include "compiler/plan/words.h"

namespace hfc::plan {
namespace {

// Says in the message of any fault what was being checked.
void checking(std::string_view what, std::string_view name, llvm::function_ref<void()> check) {
  try {
    check();
  } catch (const PlanError& fault) {
    throw PlanError(fmt::format("{} {}: {}", what, name, fault.what()));
  }
}

template <class T>
void require_all(const std::vector<Id<T>>& ids, size_t count) {
  require(llvm::all_of(ids, [&](Id<T> id) { return id.index < count; }),
          "it names something that does not exist");
}

void require_place(const Program& program, SourceRange range) {
  require(range.file.index < program.sources.size(), "it has no place in a source");
}

class DataflowVerifier {
 public:
  DataflowVerifier(const Plan& plan, const Dataflow& flow)
      : plan_(plan), program_(plan.declarations), types_(program_.types), flow_(flow) {}

  void verify() {
    names("operator", flow_.origins);
    names("endpoint", flow_.endpoints);
    names("store", flow_.stores);
    names("path", flow_.paths);
    for (const Origin& each : flow_.origins) {
      checking("operator", each.name, [&] { require_place(program_, each.range); });
    }
    for (const Endpoint& each : flow_.endpoints) {
      checking("endpoint", each.name, [&] { endpoint(each); });
    }
    for (const Store& each : flow_.stores) checking("store", each.name, [&] { references(each); });
    for (const StoreId id : flow_.stores.ids()) {
      checking("store", flow_.stores[id].name, [&] { verify_store(plan_, flow_, id); });
    }
    for (const Path& each : flow_.paths) checking("path", each.name, [&] { path(each); });
    checking("the", "rules", [&] { verify_strata(flow_); });
    refuse_recursion();
    for (const Path& each : flow_.paths) checking("path", each.name, [&] { refuse_reentry(each); });
    checking("the", "schedule", [&] { schedule(); });
    checking("the", "workers", [&] { workers(); });
  }

 private:
  // They become parts of C++ identifiers.
  template <class Things>
  static void names(std::string_view what, const Things& things) {
    std::set<std::string_view> seen;
    for (const auto& thing : things) {
      checking(what, ir_text::quote(thing.name), [&] {
        require(!thing.name.empty() && !ir_text::is_digit(thing.name[0]) &&
                    llvm::all_of(thing.name, ir_text::is_word_char) &&
                    seen.insert(thing.name).second,
                "its name is no identifier of its own");
      });
    }
  }

  void require_origin(OriginId id) const { require_all<Origin>({id}, flow_.origins.size()); }

  void endpoint(const Endpoint& endpoint) const {
    require_origin(endpoint.origin);
    require_all(endpoint.sources, flow_.endpoints.size());
    require_all(endpoint.deferrals, flow_.stores.size());
    require(llvm::all_of(endpoint.unread, [](uint32_t at) { return at < kMostUnreadColumns; }),
            "it cannot leave that column unread");
    const auto is_stream = [&](const auto& streams) {
      return endpoint.index < streams.size() && streams[endpoint.index].type == endpoint.row;
    };
    switch (endpoint.kind) {
      case EndpointKind::Input:
        return require(is_stream(program_.inputs) && !endpoint.weight.counted, "it is no input");
      case EndpointKind::Output:
        return require(is_stream(program_.outputs) && !endpoint.weight.counted, "it is no output");
      case EndpointKind::Timer:
        return require(
            endpoint.interval && types_.kind(endpoint.row) == TypeKind::Timestamp &&
                types_.kind(program_.functions[endpoint.interval].result) == TypeKind::Duration,
            "it needs an interval");
      case EndpointKind::Inlet:
      case EndpointKind::Outlet:
        break;
    }
    const std::vector<TypeId> row = hfc::column_types(types_, endpoint.row);
    require(endpoint.index < plan_.channels.size() && !endpoint.weight.ranked &&
                !endpoint.weight.time &&
                llvm::all_of(endpoint.key, [&](uint32_t column) { return column < row.size(); }) &&
                (!endpoint.key_type ||
                 pick(row, endpoint.key) == hfc::column_types(types_, endpoint.key_type)),
            "it does not fit a channel");
  }

  void references(const Store& store) const {
    require_origin(store.origin);
    if (store.warns) require_origin(store.warns);
    for (const StoreId id : {store.beside, store.region}) {
      if (id) require_all<Store>({id}, flow_.stores.size());
    }
    require_all(store.functions, program_.functions.size());
    for (const Rule& rule : store.rules) {
      require_origin(rule.origin);
      for (const Atom& atom : rule.body) require_all<Store>({atom.store}, flow_.stores.size());
    }
  }

  void path(const Path& path) {
    require_origin(path.origin);
    if (path.queue) queue(path);
    require(!path.phased || path.queue || !path.row, "only the schedule can run it in phases");
    size_t defined = path.row ? column_count(types_, path.row) : 0;
    bool ended = false;
    for (size_t position = 0; position < path.steps.size(); ++position) {
      const Step& step = path.steps[position];
      checking("step", word_for(kStepKinds, step.kind), [&] {
        require(!ended, "no row reaches it");
        require_origin(step.origin);
        require_all(step.stores, flow_.stores.size());
        require_all(step.endpoints, flow_.endpoints.size());
        require_all(step.paths, flow_.paths.size());
        require_all(step.in, defined);
        require_all(step.out, defined += step.out.size());
        const Signature signed_as = signature(plan_, flow_, path, position, step);
        require(types_of(path, step.in) == column_types(types_, signed_as.takes),
                "it takes other variables");
        require(types_of(path, step.out) == column_types(types_, signed_as.gives),
                "it gives other variables");
        require(step.weight == signed_as.weight, "it gives another weight");
        ended = signed_as.ends;
      });
    }
  }

  static std::vector<TypeId> types_of(const Path& path, const Variables& variables) {
    std::vector<TypeId> types;
    for (const Variable variable : variables) types.push_back(path.variables[variable]);
    return types;
  }

  void queue(const Path& path) {
    require_all<Store>({path.queue}, flow_.stores.size());
    const Store& store = flow_.stores[path.queue];
    require(path.row == store.row && path.weight == store.weight, "its rows do not fit its queue");
    require(queues_.insert(path.queue).second, "another path has the same queue");
    if (store.kind == StoreKind::Queue || store.kind == StoreKind::Waiting) return;
    const auto works_on_blocks = [&](const Step& step) {
      return store.kind == StoreKind::Probes ? step.kind == StepKind::Probe
                                             : step.stores == std::vector{path.queue};
    };
    require(!path.steps.empty() && works_on_blocks(path.steps[0]),
            "its first step must work on the store that it is queued in");
  }

  // Rows may go round only by way of a queue.
  void refuse_recursion() const {
    List<size_t, Path> callers(flow_.paths.size());
    const auto for_each_callee = [&](PathId id, llvm::function_ref<void(PathId)> visit) {
      for (const Step& step : flow_.paths[id].steps) {
        for (const PathId callee : step.paths) {
          const StoreId queue = flow_.paths[callee].queue;
          if (!queue || flow_.stores[queue].kind == StoreKind::Waiting) visit(callee);
        }
      }
    };
    for (const PathId id : flow_.paths.ids())
      for_each_callee(id, [&](PathId to) { ++callers[to]; });
    std::vector<PathId> free;
    for (const PathId id : flow_.paths.ids()) {
      if (callers[id] == 0) free.push_back(id);
    }
    for (size_t next = 0; next < free.size(); ++next) {
      for_each_callee(free[next], [&](PathId to) {
        if (--callers[to] == 0) free.push_back(to);
      });
    }
    require(free.size() == flow_.paths.size(), "a path sends rows to itself without a queue");
  }

  // Whether the steps after it run while it is going over the rows of its stores.
  bool walks_stores(const Step& step) const {
    if (step.stores.empty() || step.out.empty()) return false;
    const StoreKind kind = flow_.stores[step.stores[0]].kind;
    if (kind == StoreKind::Deferred || kind == StoreKind::Log) return false;  // New rows wait.
    return step.kind == StepKind::Flush || step.kind == StepKind::Scan ||
           step.kind == StepKind::Zip || step.kind == StepKind::Advance || kind == StoreKind::Align;
  }

  // Such a store must not change meanwhile. Only a queue for the next round holds rows back.
  void refuse_reentry(const Path& path) const {
    for (auto walk = path.steps.begin(); walk != path.steps.end(); ++walk) {
      if (!walks_stores(*walk)) continue;
      std::vector<std::span<const Step>> pending = {{walk + 1, path.steps.end()}};
      std::set<PathId> reached;
      while (!pending.empty()) {
        const std::span<const Step> steps = pending.back();
        pending.pop_back();
        for (const Step& step : steps) {
          require(std::ranges::find_first_of(step.stores, walk->stores) == step.stores.end(),
                  "it comes back to a store whose rows it is going over");
          for (const PathId id : step.paths) {
            if (flow_.paths[id].pace != Pace::Rounds && reached.insert(id).second)
              pending.emplace_back(flow_.paths[id].steps);
          }
        }
      }
    }
  }

  void schedule() const {
    for (const Stratum& stratum : flow_.schedule) {
      if (stratum.is_cycle) require_origin(stratum.origin);
      const auto all = [&](const std::vector<PathId>& ids, auto fits, const char* otherwise) {
        require_all(ids, flow_.paths.size());
        require(llvm::all_of(ids, [&](PathId id) { return fits(flow_.paths[id]); }), otherwise);
      };
      all(
          stratum.releases, [&](const Path& path) { return path.phased && stratum.phased; },
          "it can release only a phased path, in a phased stratum");
      all(
          stratum.runs, [](const Path& path) { return (path.queue || !path.row) && !path.phased; },
          "it cannot run a path that has no queue for its rows, or is phased");
      all(
          stratum.opens, [](const Path& path) { return path.queue && path.pace == Pace::Opened; },
          "it opens a path that does not wait for that");
    }
  }

  void workers() const {
    List<std::array<PathId, 2>, Store> targets(flow_.stores.size());
    for (const Path& path : flow_.paths) {
      require(!path.on_all_workers || !path.row, "only the schedule can run a path on all");
      require(!path.queue || !flow_.stores[path.queue].lends || may_lend(flow_, path),
              "only a side of a split join can lend its pairs");
      require(path.pace != Pace::Rounds || !scattered_by(flow_, path),
              "a join in a cycle cannot scatter");
      for (const Step& step : path.steps) {
        if (step.kind != StepKind::Exchange || step.stores.empty()) continue;
        const PathId earlier = std::exchange(targets[step.stores[0]][step.side], step.paths[0]);
        require(!earlier || earlier == step.paths[0], "a transit leads to two paths");
      }
    }
    for (const StoreId id : flow_.stores.ids()) {
      const Store& store = flow_.stores[id];
      if (store.kind != StoreKind::Transit) {
        require(!store.combines || queues_.contains(id), "nothing is queued to combine");
        require(!store.scatters || may_scatter(flow_, id),
                "only a join that keeps both sides can scatter");
        continue;
      }
      require(targets[id][0] && (!store.time || targets[id][1]), "a transit leads nowhere");
      const Path& to = flow_.paths[targets[id][0]];
      require(!store.time || window_of(flow_, to), "only a transit to a window can have a clock");
      require(!store.evens_out || looked_up_by(flow_, to) ||
                  (to.queue && flow_.stores[to.queue].for_strays),
              "a transit that evens out must lead to a lookup, or to a store that combines");
      require(!store.evens_out || flow_.stores[to.queue].kind != StoreKind::Probes ||
                  flow_.stores[to.queue].key_type == store.key_type,
              "a transit that evens out must have the key of its join");
    }
  }

  const Plan& plan_;
  const Program& program_;
  const Types& types_;
  const Dataflow& flow_;
  std::set<StoreId> queues_;
};

}  // namespace

void verify_plan(const Plan& plan) {
  const Program& program = plan.declarations;
  Diagnostics faults;
  verify_functions(program, faults);
  for (const Diagnostic& fault : faults.all()) throw PlanError("a function: " + fault.message);
  for (const Function& function : program.functions) {
    checking("a", "function", [&] {
      for_each_place(function, [&](SourceRange range) {
        if (range.file) require_place(program, range);
      });
    });
  }
  require(program.sources.size() > 0, "the plan names no source");
  require(program.nodes.size() == 0, "the plan holds nodes of a graph");
  require(plan.for_cluster || plan.dataflows.size() == 1, "the plan needs one dataflow");
  for (const Channel& channel : plan.channels) {
    require(channel.from < channel.to && channel.to < plan.dataflows.size(),
            "a channel must lead to a later dataflow");
  }
  for (const Dataflow& flow : plan.dataflows) {
    require(!flow.part || flow.part.index < program.parts.size(), "a dataflow names no part");
    DataflowVerifier(plan, flow).verify();
  }
}

}  // namespace hfc::plan
