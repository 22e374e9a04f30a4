#include "compiler/driver/simulate_nodes.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/driver/files.h"
#include "compiler/driver/toolchain.h"
#include "compiler/interp/encoding.h"
#include "compiler/interp/interp.h"
#include "compiler/simulate/nodes/explore.h"
#include "compiler/simulate/nodes/split_checks.h"
#include "compiler/simulate/nodes/story_text.h"
#include "hf/host/shared_flow.h"
#include "hf/program/nodes.h"

namespace hfc {
namespace {

using simulation::Played;
using simulation::Received;
using simulation::Setting;

simulation::Faults parse_faults(const std::string& list) {
  simulation::Faults faults;
  for (const llvm::StringRef given : llvm::split(list, ',')) {
    const std::string word = given.trim().lower();
    bool is_known = word == "none" || word.empty();
    for (const auto& [name, fault] : simulation::kFaults) {
      if (word == name || word == "all") is_known = faults.*fault = true;
    }
    if (!is_known)
      throw CommandError(
          fmt::format("--faults: no fault '{}'; they are loss, repeat, partition and crash", word),
          kBadUsage);
  }
  return faults;
}

hf::Definition compiled(const Program& program) {
  return hf::load_shared_flow(build_executable(make_plans(program, {}, /*for_cluster=*/false),
                                               /*optimize=*/true, Product::SharedLibrary)
                                  .path);
}

// The result refers to `split`.
Setting setting_for(const simulation::SplitChecks& split, const simulation::StoryHeading& how) {
  if (how.peers < 1 || how.peers > hf::host::kMostNodes)
    throw CommandError(fmt::format("--peers takes from 1 to {}", hf::host::kMostNodes), kBadUsage);
  const auto made = [&](const Program& program) {
    return how.is_compiled && program.nodes.size() != 0 ? compiled(program) : interpret(program);
  };
  Setting setting = {made(split.node), made(split.checks), split.first_probe, split.probe_is_state,
                     split.claim_is_state};
  setting.names = hf::host::node_names(how.peers);
  setting.params = hf::host::parse_params(setting.node, how.params);
  setting.faults = parse_faults(how.faults);
  setting.is_compiled = how.is_compiled;
  return setting;
}

// The items of all inputs in one list, which keeps the order of each.
class Workloads {
 public:
  Workloads(const Program& program, const simulation::Options& options, simulation::Dice& dice)
      : program_(program), options_(options), dice_(dice), inventor_(program, dice) {}

  std::vector<Received> next() {
    simulation::Workload items = options_.invents ? invented() : dice_.pick(options_.workloads);
    std::vector<uint32_t> turns;
    for (uint32_t input = 0; input < items.size(); ++input) {
      if (!program_.inputs[input].is_network) turns.insert(turns.end(), items[input].size(), input);
    }
    dice_.shuffle(turns);
    std::vector<size_t> taken(items.size());
    std::vector<Received> arrivals;
    for (const uint32_t input : turns)
      arrivals.push_back({Received::kOutside, input,
                          interp::encode(program_.types, program_.inputs[input].type,
                                         items[input][taken[input]++])});
    return arrivals;
  }

 private:
  // No input is empty, or an `eventually` would wait for the answer to nothing.
  simulation::Workload invented() {
    simulation::Workload items = inventor_.workload();
    for (size_t input = 0; input < items.size(); ++input) {
      if (items[input].empty())
        items[input].push_back(inventor_.value(program_.inputs[input].type));
    }
    return items;
  }

  const Program& program_;
  const simulation::Options& options_;
  simulation::Dice& dice_;
  simulation::Inventor inventor_;
};

std::string told(const Setting& setting, const Played& played) {
  return played.violation.value_or(simulation::Violation{"", "nothing fails"}).message + "\n" +
         draw_story(setting, played.story);
}

}  // namespace

NodesOutcome simulate_nodes(const Program& program, const Arguments& arguments, size_t peers,
                            const simulation::Options& options, const SaveStory& save) {
  // The interpreter gets through about so many operators in the time of a build. Work decides, and
  // not the clock, so that a seed always gives the same runs.
  constexpr size_t kTrialRuns = 5, kWorthBuilding = 8'000'000;
  const simulation::SplitChecks split = simulation::split_checks(program);
  simulation::StoryHeading how = {peers, arguments.get("--faults"), arguments.all("--param"),
                                  arguments.has("--compiled") || calls_cpp(program)};
  Setting setting = setting_for(split, how);
  simulation::Dice dice(options.seed);
  Workloads workloads(program, options, dice);
  size_t ticks = 0;
  for (size_t run = 1; run <= options.runs; ++run) {
    Played played = explore(setting, workloads.next(), dice);
    ticks += played.ticks;
    if (played.violation) {
      played = shrink(setting, std::move(played));
      return {fmt::format("{}found in run {}; to see it again:\n  {}\n", told(setting, played), run,
                          save(story_file(how, setting, played.story))),
              true};
    }
    const double work = static_cast<double>(ticks * program.nodes.size()) *
                        static_cast<double>(options.runs) / static_cast<double>(run);
    if (run >= kTrialRuns && !how.is_compiled && !arguments.has("--interpret") &&
        work > kWorthBuilding) {
      how.is_compiled = true;
      setting = setting_for(split, how);
    }
  }
  std::string text;
  for (const hf::Definition::Stream& claim : setting.checks.outputs) text += claim.name + " held\n";
  return {text + fmt::format("{} runs of {} node{}, {} ticks: nothing failed\n", options.runs,
                             peers, peers == 1 ? "" : "s", ticks)};
}

NodesOutcome replay_story(const Program& program, const std::string& path) {
  const std::string text = read_file(path);
  const simulation::SplitChecks split = simulation::split_checks(program);
  const Setting setting = setting_for(split, simulation::read_story_heading(path, text));
  simulation::World world(setting);
  const Played played = replay(world, read_story(setting, path, text));
  return {told(setting, played), played.violation.has_value()};
}

}  // namespace hfc
