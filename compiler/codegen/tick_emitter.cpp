#include "compiler/codegen/tick_emitter.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "compiler/plan/sharing.h"

namespace hfc::codegen {
namespace {

bool involves_workers(const plan::Store& store) {
  return is_shared(store) || store.kind == StoreKind::Transit;
}

plan::List<bool, plan::Path> paths_that_may_send(const plan::Dataflow& flow) {
  plan::List<bool, plan::Path> may_send(flow.paths.size());
  plan::List<std::vector<PathId>, plan::Path> senders(flow.paths.size());
  std::vector<PathId> found;
  const auto add = [&](PathId id) {
    if (!may_send[id]) found.push_back(id);
    may_send[id] = true;
  };
  for (const PathId id : flow.paths.ids()) {
    for (const plan::Step& step : flow.paths[id].steps) {
      for (const PathId to : step.paths) senders[to].push_back(id);
      if (llvm::any_of(step.stores, [&](StoreId on) { return involves_workers(flow.stores[on]); }))
        add(id);
    }
  }
  for (size_t next = 0; next < found.size(); ++next) llvm::for_each(senders[found[next]], add);
  return may_send;
}

// What a stage is called with.
struct Argument {
  std::string in_tick, in_stage;
};

class TickEmitter {
 public:
  TickEmitter(const Spelling& s, const StoreEmitter& stores,
              const plan::List<PathCode, plan::Path>& codes)
      : s_(s), flow_(s.flow), stores_(stores), codes_(codes) {}

  void write(const Upkeep& upkeep, Writer& out) && {
    tick_.lines(upkeep.start.text());
    write_shared_upkeep("start_shares_", upkeep.shared_start, out);
    for (const plan::Stratum& stratum : flow_.schedule) write_stratum(stratum);
    tick_.lines(upkeep.check.text());
    write_shared_upkeep("end_shares_", upkeep.shared_end, out);
    tick_.lines(upkeep.end.text());
    out.blank();
    out.open("void run_tick() override");
    out.lines(tick_.text());
    out.close();
    if (!has_stages(flow_)) return;
    out.open("hf::i64 run_stage(hf::u32 stage, hf::i64 argument) override");
    out.open("switch (stage)");
    out.lines(stages_.text());
    out.close();
    out.line("return 0;");
    out.close();
  }

 private:
  bool is_on_all(PathId id) const { return runs_on_all_workers(flow_, flow_.paths[id]); }

  // The paths that may run while this one does.
  std::vector<PathId> reached_from(PathId start) const {
    std::vector<PathId> reached = {start};
    std::set<PathId> seen = {start};
    for (size_t next = 0; next < reached.size(); ++next) {
      for (const plan::Step& step : flow_.paths[reached[next]].steps) {
        for (const PathId id : step.paths) {
          if (seen.insert(id).second) reached.push_back(id);
        }
      }
    }
    return reached;
  }

  // Whether other workers must be at hand while the leader runs a path.
  bool may_send(PathId id) const { return may_send_[id]; }

  size_t add_stage(std::string_view statements) {
    stages_.line("case {}: {} break;", stage_count_, statements);
    return stage_count_++;
  }
  std::string least_of_all(std::string_view number) {
    stages_.line("case {}: return {};", stage_count_, number);
    return fmt::format("least({})", stage_count_++);
  }
  std::string holds_on_any(const std::string& condition, bool is_shared) {
    if (!is_shared) return condition;
    return least_of_all(fmt::format("{} ? 0 : INT64_MAX", condition)) + " == 0";
  }
  std::string on_all(const std::string& statement) {
    return fmt::format("if (!on_all({})) {}", add_stage(statement), statement);
  }

  void write_shared_upkeep(std::string_view name, const Writer& body, Writer& out) {
    if (body.text().empty()) return;
    out.blank();
    out.open("void {}()", name);
    out.lines(body.text());
    out.close();
    tick_.lines(on_all(fmt::format("{}();", name)));
  }

  // Rows that are to be combined in order must not wait for those of the next stretch.
  void write_dealing(PathId id, const plan::Endpoint& input) {
    std::string calls = s_.method(id) + "();";
    for (const PathId each : reached_from(id)) {
      const StoreId queue = flow_.paths[each].queue;
      if (queue && flow_.stores[queue].in_order) calls += " " + s_.method(each) + "();";
    }
    tick_.line("if (!dealt_to_all({}, {})) {}();", add_stage(calls), input.index, s_.method(id));
  }

  void write_run(PathId id, const Argument& argument = {}) {
    const plan::Path& path = flow_.paths[id];
    const std::string call = fmt::format("{}({});", s_.method(id), argument.in_tick);
    if (!is_on_all(id) && !may_send(id)) return tick_.lines(call);
    const plan::Step* const first =
        path.on_all_workers && !path.steps.empty() ? path.steps.data() : nullptr;
    if (first != nullptr && first->kind == StepKind::Read)
      return write_dealing(id, flow_.endpoints[first->endpoints[0]]);
    const size_t stage = add_stage(fmt::format("{}{}({});", is_on_all(id) ? "" : "if (is_leader_) ",
                                               s_.method(id), argument.in_stage));
    tick_.line("if ({}!on_all({}{})) {}",
               first != nullptr && first->kind == StepKind::IfEnded
                   ? "(" + s_.ended(first->endpoints, first->stores) + ") && "
                   : "",
               stage, argument.in_tick.empty() ? "" : ", hf::i64(" + argument.in_tick + ")", call);
  }

  void write_runs(const plan::Stratum& stratum) {
    for (const PathId id : stratum.runs) {
      write_run(id, !codes_[id].takes_round
                        ? Argument()
                        : Argument{stratum.timed ? "rounds.open()" : "0", "argument"});
    }
  }

  void write_rounds(const plan::Stratum& cycle) {
    std::vector<std::string> pending;
    bool is_shared = false;
    for (const PathId id : cycle.runs) {
      const plan::Path& path = flow_.paths[id];
      if (!path.queue && (path.steps.empty() || path.steps[0].stores.empty())) continue;
      const std::string more = stores_.pending(path.queue ? path.queue : path.steps[0].stores[0]);
      if (!more.empty() && !llvm::is_contained(pending, more)) pending.push_back(more);
      is_shared |= is_on_all(id);
    }
    if (pending.empty() && !cycle.timed) pending.emplace_back("false");
    tick_.line("hf::{}Rounds rounds(host, {});", cycle.timed ? "Timed" : "", s_.site(cycle.origin));
    tick_.open("do");
    write_runs(cycle);
    for (const PathId id : cycle.runs) {
      const StoreId queue = flow_.paths[id].queue;
      if (!queue || !flow_.stores[queue].best_first || cycle.timed) continue;
      tick_.line("if (rounds.has_limit()) rounds.spare({});",
                 holds_on_any(s_.member(queue) + ".order().holds_back()", is_on_all(id)));
    }
    const std::string due =
        fmt::format("hf::TimedRounds::earliest({{{}}})", fmt::join(pending, ", "));
    tick_.close(fmt::format(
        " while (rounds.again({}));",
        !cycle.timed ? holds_on_any(fmt::to_string(fmt::join(pending, " || ")), is_shared)
        : is_shared  ? least_of_all(due)
                     : due));
  }

  // A Versions store passes on what it restores.
  void write_restoring(PathId id) {
    const std::string& restore = codes_[id].restore;
    if (restore.empty()) return;
    tick_.open("if (phase == hf::Phase::Insert)");
    if (is_on_all(id) || !may_send(id)) {
      tick_.lines(is_on_all(id) ? on_all(restore) : restore);
    } else {
      tick_.lines(on_all("{ if (is_leader_) " + restore + " }"));
    }
    tick_.close();
  }

  void write_opening(PathId id) {
    const StoreId queue = flow_.paths[id].queue;
    std::string opening = s_.open_flag(id) + " = true;";
    if (flow_.stores[queue].kind == StoreKind::Waiting) {
      opening = fmt::format("{{ for (const auto& row : {}) {}(row); {} }}", s_.member(queue),
                            s_.method(id), opening);
      if (may_send(id)) return tick_.lines(on_all(opening));
    }
    tick_.lines(is_on_all(id) ? on_all(opening) : opening);
  }

  void write_stratum(const plan::Stratum& stratum) {
    if (stratum.phased) {
      tick_.open("for (const hf::Phase phase : hf::kPhases)");
      for (const PathId id : stratum.runs) write_restoring(id);
      for (const PathId id : stratum.releases) write_run(id, {"phase", "hf::Phase(argument)"});
    } else if (stratum.is_cycle) {
      tick_.open("");
    }
    stratum.is_cycle ? write_rounds(stratum) : write_runs(stratum);
    if (stratum.phased || stratum.is_cycle) tick_.close();
    for (const PathId id : stratum.opens) write_opening(id);
  }

  const Spelling& s_;
  const plan::Dataflow& flow_;
  const StoreEmitter& stores_;
  const plan::List<PathCode, plan::Path>& codes_;
  const plan::List<bool, plan::Path> may_send_ = paths_that_may_send(flow_);
  Writer tick_, stages_;
  size_t stage_count_ = 0;
};

}  // namespace

bool has_stages(const plan::Dataflow& flow) {
  return llvm::any_of(flow.stores, involves_workers) ||
         llvm::any_of(flow.paths, std::mem_fn(&plan::Path::on_all_workers));
}

void write_tick(const Spelling& s, const StoreEmitter& stores,
                const plan::List<PathCode, plan::Path>& codes, const Upkeep& upkeep, Writer& out) {
  TickEmitter(s, stores, codes).write(upkeep, out);
}

}  // namespace hfc::codegen
