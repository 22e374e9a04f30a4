// Reruns a program under random timing, and looks for two runs of one workload that differ.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/simulate/assumptions.h"
#include "compiler/simulate/observer.h"
#include "compiler/simulate/timing.h"

namespace hfc::simulation {

struct Options {
  uint64_t seed = 1;
  size_t runs = 300;
  std::vector<Workload> workloads = {};  // Each gets an equal share of the runs.
  bool invents = true;                   // Whether made-up workloads get half of them, or all.
  bool shrinks = true;
  Limits limits = {};
  interp::Params params = {};
};

struct Witness {
  Breach breach = Breach::None;
  std::array<interp::Script, 2> scripts;
  std::array<Observation, 2> seen;
};

struct Finding {
  Observer::Sink sink;
  std::vector<TypeId> state_types;  // Of Observation::state.
  // Unless the sink is inconsistent, this shows a broken promise.
  std::optional<Witness> witness = {};
};

struct Outcome {
  std::vector<Finding> findings;
  std::vector<AssumptionTest> assumptions;
  size_t runs = 0;
  size_t cut_off_runs = 0;
  size_t failed_runs = 0;
  std::string first_failure;
};

// `program` is checked, and as written. The same options give the same outcome.
Outcome simulate(const Program& program, const Options& options);

}  // namespace hfc::simulation
