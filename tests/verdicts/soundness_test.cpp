// Verdicts against simulation, on random programs. HF_PROGRAMS and HF_SEED choose how many, and
// from which seed; HF_SHOW_MISSES prints the inconsistent outputs for which no witness was found.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>

#include "compiler/analysis/checks/check.h"
#include "compiler/analysis/checks/verdict_warnings.h"
#include "compiler/analysis/naming.h"
#include "compiler/passes/exact_sums.h"
#include "compiler/sema/sema.h"
#include "compiler/simulate/summary.h"
#include "tests/random/generator/generate.h"
#include "tests/verdicts/racy_programs.h"
#include "tests/verdicts/setting.h"

namespace hfc {
namespace {

// Soundness is tested on every edge, as if an output read it.
void watch_every_edge(Program& program) {
  for (const NodeId id : program.nodes.ids()) {
    for (uint32_t port = 0; port < program.nodes[id].outputs.size(); ++port) {
      const Output edge = program[{id, port}];
      if (edge.time) continue;
      const Node& node = program.nodes[id];
      const auto stream = static_cast<uint32_t>(program.outputs.size());
      program.outputs.push_back(
          {fmt::format("{} at {}:{}", info(node.op).name, node.range.line, node.range.column),
           edge.type});
      program.nodes.add({.op = Op::DestSink, .inputs = {{{id, port}}}, .stream = stream});
    }
  }
}

const bool kIsSlow = std::getenv("HF_SLOW") != nullptr;

class Survey {
 public:
  void add(const std::string& source, simulation::Options options) {
    Diagnostics diagnostics;
    Program program = build_program({"random.hf", source}, {}, diagnostics);
    if (!diagnostics.has_errors()) check_graph(program, diagnostics);
    ASSERT_FALSE(diagnostics.has_errors()) << source << render(diagnostics, program.sources, false);
    make_sums_exact(program);
    const size_t outputs = program.outputs.size();
    watch_every_edge(program);
    options.runs = 120;
    options.shrinks = false;
    // One program that multiplies its items would otherwise take longer than all the rest.
    options.limits = {
        .extra_ticks = 16, .rounds = 300, .items = setting("HF_ITEMS", kIsSlow ? 3000 : 500)};
    const simulation::Outcome outcome = simulate(program, options);
    if (outcome.failed_runs == outcome.runs) return;
    ++programs_;
    for (const simulation::Finding& finding : outcome.findings) {
      if (finding.sink.verdict != Verdict::Inconsistent) {
        ++promises_;
        if (finding.witness) return show_breach(source, program, options);
      }
      if (finding.sink.probe < outputs) count(source, program, finding);
    }
  }

  double precision() const {
    return static_cast<double>(witnessed_) / static_cast<double>(verdicts_[0]);
  }

  void print() const {
    fmt::print(
        "{} programs, {} promises on edges; outputs: {} deterministic, {} consistent, {} "
        "convergent, "
        "{} inconsistent, of which {} ({:.1f}%) have a witness\n",
        programs_, promises_, verdicts_[3], verdicts_[2], verdicts_[1], verdicts_[0], witnessed_,
        100 * precision());
  }

 private:
  void count(const std::string& source, const Program& program,
             const simulation::Finding& finding) {
    ++verdicts_.at(static_cast<size_t>(finding.sink.verdict));
    witnessed_ += finding.witness ? 1 : 0;
    if (finding.sink.verdict != Verdict::Inconsistent || finding.witness ||
        setting("HF_SHOW_MISSES", 0) == 0)
      return;
    const Properties properties(program);
    fmt::print("MISS {}: {}\n{}\n", mention(program, program.nodes[finding.sink.node]),
               why_timing_matters(properties, properties.cause(finding.sink.node)), source);
  }

  static void show_breach(const std::string& source, const Program& program,
                          simulation::Options options) {
    options.shrinks = true;
    simulation::Outcome outcome = simulate(program, options);
    std::erase_if(outcome.findings, [](const simulation::Finding& finding) {
      return !finding.witness || finding.sink.verdict == Verdict::Inconsistent;
    });
    outcome.findings.resize(1);
    ADD_FAILURE() << source
                  << summarize(program, outcome,
                               [](const std::string& name, const std::string&) { return name; });
  }

  size_t programs_ = 0;
  size_t promises_ = 0;
  std::array<size_t, 4> verdicts_ = {};
  size_t witnessed_ = 0;
};

TEST(Soundness, RacyPrograms) {
  Survey survey;
  const uint64_t first = setting("HF_SEED", 0);
  for (uint64_t seed = first; seed < first + setting("HF_PROGRAMS", kIsSlow ? 1000 : 200); ++seed)
    survey.add(racy_program(seed), {.seed = seed});
  survey.print();
  EXPECT_GT(survey.precision(), 0.8);
}

// The programs that test the optimiser, with their own input as well as made-up input.
TEST(Soundness, ProgramsOfEveryProfile) {
  Survey survey;
  const uint64_t first = setting("HF_SEED", 0);
  for (uint64_t seed = first; seed < first + setting("HF_PROGRAMS", kIsSlow ? 140 : 14); ++seed) {
    const auto profile = static_cast<random::Profile>(seed % random::kProfileNames.size());
    const random::Case test =
        random::generate(seed, {.profile = profile, .annotate_inputs = true, .max_steps = 4});
    simulation::Workload workload(test.inputs.size());
    for (const interp::Tick& tick : test.script.ticks) {
      for (size_t i = 0; i < tick.size(); ++i)
        workload[i].insert(workload[i].end(), tick[i].begin(), tick[i].end());
    }
    survey.add(source_of(test), {.seed = seed, .workloads = {workload}});
  }
  survey.print();
}

}  // namespace
}  // namespace hfc
