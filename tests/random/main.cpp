// random_programs: compares compiled with interpreted runs of seeded random programs.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <optional>

#include "tests/random/brute_force.h"
#include "tests/random/generator/generate.h"
#include "tests/random/shrink.h"

namespace hfc::random {
namespace {

struct Options {
  std::vector<std::string> profiles{kProfileNames.begin(), kProfileNames.end()};
  uint64_t seed = 0;
  uint64_t count = 100;
  uint64_t batch = 400;
  int steps = GeneratorOptions().max_steps;
  uint32_t scripts = 3;
  int shrinks = 1;
  bool naive = false;
  bool for_ranks = false;
  bool real_sizes = false;
  bool print = false;
  bool parts = false;
  bool uncoordinated = false;
  std::string compiler = HF_RANDOM_CXX;
};

// How much the programs really exercised.
struct Tally {
  uint64_t failed = 0;
  uint64_t cut_short = 0;  // By an error in the naive meaning, or by its size.
  uint64_t silent = 0;
  uint64_t ticks = 0;
  uint64_t items = 0;

  void add(const interp::Trace& trace) {
    const uint64_t before = items;
    for (const interp::Tick& tick : trace.ticks) {
      for (const interp::Items& output : tick) items += output.size();
    }
    ticks += trace.ticks.size();
    cut_short += trace.error ? 1 : 0;
    silent += items == before ? 1 : 0;
  }
};

bool passes(const Finding& finding) { return finding.fault == Fault::None && finding.text.empty(); }

bool run_profile(const Options& options, const TrialOptions& how, const std::string& name) {
  const auto profile =
      static_cast<Profile>(std::ranges::find(kProfileNames, name) - kProfileNames.begin());
  const uint64_t end = options.seed + options.count;
  Tally tally;
  int shrinks = options.shrinks;
  for (uint64_t first = options.seed; first < end; first += options.batch) {
    std::vector<Case> cases;
    for (uint64_t seed = first; seed < std::min(first + options.batch, end); ++seed) {
      cases.push_back(tighten_guards(generate(seed, {profile, false, options.steps})));
    }
    const Trial trial(std::move(cases), how);
    for (size_t i = 0; i < trial.size(); ++i) {
      Subject subject = trial.subject(i);
      const std::string title = fmt::format("--profile {} --seed {}", name, first + i);
      if (options.print) fmt::print("{}\n", as_test_case(subject, title));
      tally.add(subject.expected);
      Finding finding = trial.judge(i);
      if (finding.fault == Fault::None && profile == Profile::Timeline) {
        finding.text = check_every_time(subject);
      }
      for (uint32_t n = 1; n < options.scripts && passes(finding); ++n) {
        subject.test.script = generate(first + i, {profile, false, options.steps, n}).script;
        rerun(subject);
        finding = trial.judge(i, subject);
      }
      if (passes(finding)) continue;
      ++tally.failed;
      fmt::print("{}: {}\n", title, finding.text.substr(0, 300));
      if (finding.fault != Fault::None && shrinks-- > 0) {
        fmt::print("\n{}\n", shrink(subject.test, finding.fault, how));
      }
      std::fflush(stdout);
    }
  }
  fmt::print("{}{}: {} of {} programs failed ({} ticks, {} items; {} cut short, {} silent)\n", name,
             options.naive ? " -O0" : "", tally.failed, options.count, tally.ticks, tally.items,
             tally.cut_short, tally.silent);
  std::fflush(stdout);
  return tally.failed == 0;
}

}  // namespace
}  // namespace hfc::random

int main(int argc, char** argv) try {
  hfc::random::Options options;
  CLI::App app("Compares compiled with interpreted runs of seeded random programs.");
  app.option_defaults()->always_capture_default();
  app.add_option("--profile", options.profiles, "The kinds of program")
      ->delimiter(',')
      ->check(CLI::IsMember(std::vector<std::string>(options.profiles)));
  app.add_option("--seed", options.seed, "The first program's seed");
  app.add_option("--count", options.count, "Programs per profile");
  app.add_option("--steps", options.steps, "The most steps in a program")->check(CLI::Range(1, 50));
  app.add_option("--scripts", options.scripts, "Inputs to try each program on");
  app.add_option("--batch", options.batch, "Programs per build")->check(CLI::PositiveNumber);
  app.add_option("--shrink", options.shrinks, "Failures to shrink, per profile");
  app.add_option("--cxx", options.compiler, "The C++ compiler and its flags; none stops before it");
  app.add_flag("--naive", options.naive, "Compile without rewrites, as hfc -O0 does");
  app.add_flag("--for-ranks", options.for_ranks, "Compile as hfc --for-ranks does");
  app.add_flag("--real-sizes", options.real_sizes, "Keep the runtime's block and node sizes");
  CLI::Option* parts =
      app.add_flag("--parts", options.parts, "Place at random, and run over a faulty network");
  app.add_flag("--uncoordinated", options.uncoordinated, "Drop seals, as hfc does")->needs(parts);
  app.add_flag("--print", options.print, "Show the programs instead of building them");
  CLI11_PARSE(app, argc, argv);

  std::optional<hfc::random::Workshop> workshop;
  if (!options.print && options.compiler != "none") {
    workshop.emplace(options.compiler + (options.real_sizes ? "" : " -DHF_TINY_SIZES"));
  }
  using hfc::random::Parts;
  const hfc::random::TrialOptions how{!options.naive, workshop ? &*workshop : nullptr,
                                      options.uncoordinated ? Parts::Uncoordinated
                                      : options.parts       ? Parts::Sealed
                                                            : Parts::None,
                                      options.for_ranks};
  bool passed = true;
  for (const std::string& profile : options.profiles) passed &= run_profile(options, how, profile);
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
