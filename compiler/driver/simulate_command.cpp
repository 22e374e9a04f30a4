// hfc simulate: reruns a program under random timing, and shows two small runs that differ.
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
#include "compiler/driver/specialize.h"
#include "compiler/interp/interp.h"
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

int run_simulate(const Arguments& arguments) {
  simulation::Options options;
  options.seed = whole_number(arguments, "--seed", 0, options.seed);
  options.runs = whole_number(arguments, "--runs", 2, options.runs);
  const std::string path = arguments.get("FILE");
  const Program program = load_runnable(arguments);
  if (const std::string ticks = arguments.get("--ticks"); arguments.has("--ticks")) {
    try {
      options.workloads = {simulation::read_workload(program, ticks, read_file(ticks))};
    } catch (const hf::Error& error) {
      throw CommandError(error.what());
    }
    options.invents = false;
  }

  std::string replay = fmt::format("hfc run {} --interpret", shell_word(path));
  for (const std::string& setting : arguments.all("--param"))
    replay += " --param " + shell_word(setting);
  try {
    options.params = hf::host::parse_params(interpret(program), arguments.all("--param"));
  } catch (const hf::host::UsageError& error) {
    throw CommandError(error.what(), kBadUsage);
  }

  const simulation::Outcome outcome = simulation::simulate(program, options);
  if (outcome.failed_runs == outcome.runs)
    throw CommandError("every run failed; the first: " + outcome.first_failure);
  const std::filesystem::path folder =
      arguments.get("--save", std::filesystem::path(path).stem().string() + ".runs");
  write_stdout(summarize(program, outcome, [&](const std::string& name, const std::string& text) {
    std::error_code ignored;  // write_file() reports what is wrong.
    std::filesystem::create_directories(folder, ignored);
    const std::string file = (folder / name).string();
    write_file(file, text);
    return fmt::format("{} --trace --ticks {}", replay, shell_word(file));
  }));
  return found_a_fault(program, outcome) ? kFailure : kSuccess;
}

}  // namespace

Command simulate_command() {
  return {"simulate",
          "Rerun a program under random timing, and show two runs that differ",
          {file_operand(),
           {"--ticks", "FILE", "Take the items from this tick file (default: make some up)"},
           {"--param", "NAME=VALUE", "Set a param", Parameter::Any},
           {"--runs", "N", "How many runs to try (default: 300)"},
           {"--seed", "N", "The seed of all random choices (default: 1)"},
           {"--save", "DIR",
            "Where to write the tick files of runs that differ (default: PROGRAM.runs)"}},
          run_simulate};
}

}  // namespace hfc
