#include "compiler/simulate/simulate.h"

#include <algorithm>

#include "compiler/simulate/shrink.h"

namespace hfc::simulation {
namespace {

constexpr size_t kRunsPerInventedWorkload = 6;
// Each run is compared with so many others.
constexpr size_t kRunsKept = 8;
// Failing can be slow, so a workload on which no run has succeeded is dropped.
constexpr size_t kFailuresToGiveUp = 6;
// A long workload gets fewer runs, down to kRunsKept.
constexpr size_t kItemBudget = 300'000;

class Simulator {
 public:
  Simulator(const Program& program, const Options& options)
      : options_(options),
        properties_(program),
        observer_(properties_, options.limits, options.params),
        network_(program),
        dice_(options.seed),
        inventor_(program, dice_) {
    for (const Observer::Sink& sink : observer_.sinks()) {
      Finding& finding = outcome_.findings.emplace_back(Finding{sink, {}});
      if (sink.state == State::SumOfChanges) finding.state_types = {sink.type};
      for (const size_t probe : sink.state_probes)
        finding.state_types.push_back(observer_.probe_type(probe));
    }
  }

  Outcome run() && {
    const size_t for_given = options_.invents ? options_.runs / 2 : options_.runs;
    for (const Workload& workload : options_.workloads) {
      size_t items = 1;
      for (const interp::Items& input : workload) items += input.size();
      explore(workload, std::min(for_given / options_.workloads.size(),
                                 std::max(kRunsKept, kItemBudget / items)));
    }
    while (options_.invents && outcome_.runs < options_.runs && !all_witnessed()) {
      explore(inventor_.workload(),
              std::min(kRunsPerInventedWorkload, options_.runs - outcome_.runs));
    }
    if (outcome_.failed_runs < outcome_.runs)
      outcome_.assumptions = test_assumptions(properties_, observer_, inventor_, dice_);
    return std::move(outcome_);
  }

 private:
  struct Kept {
    Timing timing;
    Observer::Run run;
  };

  bool all_witnessed() const {
    return outcome_.runs > 0 && std::ranges::all_of(outcome_.findings, [](const Finding& finding) {
             return finding.witness.has_value();
           });
  }

  void explore(const Workload& workload, size_t runs) {
    std::vector<Kept> kept;
    for (size_t i = 0; i < runs && !all_witnessed(); ++i) {
      Kept next = {i == 0 ? network_.at_once(workload) : network_.at_random(workload, dice_), {}};
      next.run = observer_.run(script_of(workload, next.timing));
      ++outcome_.runs;
      if (next.run.error) {
        if (outcome_.failed_runs++ == 0) outcome_.first_failure = *next.run.error;
        if (kept.empty() && i + 1 == kFailuresToGiveUp) return;
        continue;
      }
      if (next.run.cut_off) ++outcome_.cut_off_runs;
      for (const Kept& earlier : kept) look_for_witnesses(workload, earlier, next);
      if (kept.size() < kRunsKept) kept.push_back(std::move(next));
    }
  }

  void look_for_witnesses(const Workload& workload, const Kept& a, const Kept& b) {
    for (size_t i = 0; i < outcome_.findings.size(); ++i) {
      Finding& finding = outcome_.findings[i];
      if (finding.witness || compare(finding.sink, a.run.sinks[i], b.run.sinks[i]) == Breach::None)
        continue;
      TimingPair pair = {a.timing, b.timing};
      if (options_.shrinks) {
        pair = shrink(pair, [&](const TimingPair& smaller) {
          return witness(workload, smaller, i).breach != Breach::None;
        });
      }
      finding.witness = witness(workload, pair, i);
    }
  }

  Witness witness(const Workload& workload, const TimingPair& pair, size_t sink) {
    Witness found;
    for (size_t side = 0; side < pair.size(); ++side) {
      found.scripts[side] = script_of(workload, pair[side]);
      Observer::Run run = observer_.run(found.scripts[side]);
      if (run.error) return found;
      found.seen[side] = std::move(run.sinks[sink]);
    }
    found.breach = compare(observer_.sinks()[sink], found.seen[0], found.seen[1]);
    return found;
  }

  const Options& options_;
  Properties properties_;
  Observer observer_;
  Network network_;
  Dice dice_;
  Inventor inventor_;
  Outcome outcome_;
};

}  // namespace

Outcome simulate(const Program& program, const Options& options) {
  return Simulator(program, options).run();
}

}  // namespace hfc::simulation
