// hfc simulate: reruns a program under random timing and faults. It shows two small runs that
// differ, or one that fails.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "compiler/analysis/diagnostic_kinds.h"
#include "compiler/analysis/naming.h"
#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/runnable.h"
#include "compiler/driver/simulate_nodes.h"
#include "compiler/driver/specialize.h"
#include "compiler/interp/interp.h"
#include "compiler/ir/checks.h"
#include "compiler/simulate/read_workload.h"
#include "compiler/simulate/summary.h"
#include "hf/program/options.h"
#include "hf/values/error.h"

namespace hfc {
namespace {

uint64_t whole_number(const Arguments& arguments, std::string_view option, uint64_t least,
                      uint64_t otherwise) {
  if (!arguments.has(option)) return otherwise;
  const std::string text = arguments.get(option);
  uint64_t number = 0;
  const std::from_chars_result read =
      std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc() || read.ptr != text.data() + text.size() || number < least) {
    throw CommandError(
        fmt::format("{} takes a whole number, at least {}, not '{}'", option, least, text),
        kBadUsage);
  }
  return number;
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_./-=").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

// Whether it found something that the program does not say is meant.
bool found_a_fault(const Program& program, const simulation::Outcome& outcome) {
  const Properties lenient(program, Excuses::Accepted);
  const auto unexcused = [&](const simulation::Finding& finding) {
    const Node& node = program.nodes[finding.sink.node];
    if (!finding.witness || finding.sink.verdict != Verdict::Inconsistent)
      return finding.witness.has_value();
    return lenient.verdict(finding.sink.node) == Verdict::Inconsistent &&
           !allows(node, diag::kInconsistent.name) &&
           !(node.op == Op::DestSink && program.outputs[node.stream].allow_inconsistent);
  };
  const auto is_false = [](const simulation::AssumptionTest& test) {
    return !test.counter_example.empty();
  };
  return std::ranges::any_of(outcome.findings, unexcused) ||
         std::ranges::any_of(outcome.assumptions, is_false);
}

bool is_distributed(const Program& program) {
  return check_part(program) || std::ranges::any_of(program.inputs, &InputStream::is_network);
}

simulation::Options options_of(const Program& program, const Arguments& arguments,
                               size_t least_runs) {
  simulation::Options options;
  options.seed = whole_number(arguments, "--seed", 0, options.seed);
  options.runs = whole_number(arguments, "--runs", least_runs, options.runs);
  options.params = hf::host::parse_params(interpret(program), arguments.all("--param"));
  if (const std::string ticks = arguments.get("--ticks"); arguments.has("--ticks")) {
    options.workloads = {simulation::read_workload(program, ticks, read_file(ticks))};
    options.invents = false;
  }
  return options;
}

// Gives its path, for a shell.
std::string save_run(const Arguments& arguments, const std::string& name, const std::string& text) {
  const std::filesystem::path folder = arguments.get(
      "--save", std::filesystem::path(arguments.get("FILE")).stem().string() + ".runs");
  std::error_code ignored;  // write_file() reports what is wrong.
  std::filesystem::create_directories(folder, ignored);
  write_file((folder / name).string(), text);
  return shell_word((folder / name).string());
}

std::string summary_of(const Program& program, const simulation::Outcome& outcome,
                       const Arguments& arguments) {
  std::string replay = fmt::format("hfc run {} --interpret", shell_word(arguments.get("FILE")));
  for (const std::string& setting : arguments.all("--param"))
    replay += " --param " + shell_word(setting);
  return summarize(program, outcome, [&](const std::string& name, const std::string& text) {
    return fmt::format("{} --trace --ticks {}", replay, save_run(arguments, name, text));
  });
}

int simulate_program(const Arguments& arguments) {
  const Program program = load_runnable(arguments), checked = with_checks(program);
  if (arguments.has("--replay")) {
    const NodesOutcome outcome = replay_story(checked, arguments.get("--replay"));
    write_stdout(outcome.text);
    return outcome.has_finding ? kFailure : kSuccess;
  }
  const bool has_network = std::ranges::any_of(program.inputs, &InputStream::is_network);
  simulation::Options options = options_of(program, arguments, is_distributed(checked) ? 1 : 2);
  const auto finds_failure = [&](bool tells_if_none) {
    const NodesOutcome outcome = simulate_nodes(
        checked, arguments, whole_number(arguments, "--peers", 1, has_network ? 3 : 1), options,
        [&](const std::string& text) {
          return fmt::format("hfc simulate {} --replay {}", shell_word(arguments.get("FILE")),
                             save_run(arguments, "story.jsonl", text));
        });
    if (outcome.has_finding || tells_if_none) write_stdout(outcome.text);
    return outcome.has_finding;
  };
  if (is_distributed(checked)) {
    if (finds_failure(/*tells_if_none=*/true)) return kFailure;
    if (has_network && !simulation::has_assumptions(program)) return kSuccess;
    options.runs = std::clamp<size_t>(options.runs, 2, simulation::Options().runs);
  }

  const simulation::Outcome outcome = simulation::simulate(program, options);
  const bool all_failed = outcome.failed_runs == outcome.runs;
  if (!all_failed) write_stdout(summary_of(program, outcome, arguments));
  const bool has_faults = arguments.has("--faults") || arguments.has("--peers");
  const bool has_failed =
      !is_distributed(checked) &&
      (((outcome.failed_runs != 0 || has_faults) && finds_failure(has_faults)) ||
       outcome.failed_runs != 0);
  if (all_failed) throw CommandError("every run failed; the first: " + outcome.first_failure);
  return found_a_fault(program, outcome) || (has_failed && arguments.has("--strict")) ? kFailure
                                                                                      : kSuccess;
}

int run_simulate(const Arguments& arguments) try {
  return simulate_program(arguments);
} catch (const hf::host::UsageError& error) {
  throw CommandError(error.what(), kBadUsage);
} catch (const hf::Error& error) {
  throw CommandError(error.what());
}

}  // namespace

Command simulate_command() {
  return {"simulate",
          "Rerun a program under random timing and faults, and show what goes wrong",
          {file_operand(),
           {"--ticks", "FILE", "Take the items from this tick file (default: make some up)"},
           {"--param", "NAME=VALUE", "Set a param", Parameter::Any},
           {"--runs", "N", "How many runs to try (default: 300)"},
           {"--seed", "N", "The seed of all random choices (default: 1)"},
           {"--peers", "N", "How many nodes to run (default: 3 if there is a network)"},
           {"--faults", "LIST", "Any of loss, repeat, partition and crash, or all (default: none)"},
           {"--strict", "", "Exit with 1 if a run fails, even with no network or check"},
           {"--replay", "FILE", "Run a saved story again"},
           {"--interpret", "", "Use no C++ compiler, however many the runs"},
           {"--compiled", "", "Build the nodes' program, however few the runs"},
           {"--save", "DIR", "Where to write runs that differ or fail (default: PROGRAM.runs)"}},
          run_simulate};
}

}  // namespace hfc
