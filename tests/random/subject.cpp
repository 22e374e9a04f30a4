#include "tests/random/subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/analysis/checks/check.h"
#include "compiler/interp/interp.h"
#include "compiler/passes/exact_sums.h"
#include "compiler/sema/sema.h"

namespace hfc::random {
namespace {

using interp::Items;
using interp::Trace;
using interp::Value;

// A program that outgrows this is compared up to that tick.
size_t most_items(const interp::Script& script) {
  size_t most = 400;
  for (const auto& tick : script.ticks) {
    for (const Items& arrivals : tick) most = std::max(most, 12 * arrivals.size());
  }
  return most;
}

bool same_items(Order order, const Items& want, const Items& got) {
  if (order == Order::Total) return want == got;
  const auto is_negative = [](const Value& change) { return change[1].i64() < 0; };
  if (order == Order::NegativesFirst && !std::is_partitioned(got.begin(), got.end(), is_negative)) {
    return false;
  }
  return interp::sorted(want) == interp::sorted(got);
}

std::multiset<std::string> as_multiset(const std::vector<std::string>& lines) {
  return {lines.begin(), lines.end()};
}

std::string compare_traces(const Subject& subject, const Trace& got) {
  const Trace& want = subject.expected;
  for (size_t tick = 0; tick < want.ticks.size(); ++tick) {
    if (tick == got.ticks.size()) {
      return fmt::format("tick {}: {}", tick, got.error.value_or("the run has stopped"));
    }
    for (size_t i = 0; i < subject.test.outputs.size(); ++i) {
      const Order order = subject.test.streams.at(subject.test.outputs[i]).order;
      if (same_items(order, want.ticks[tick][i], got.ticks[tick][i])) continue;
      return fmt::format("tick {}: out{} is wrong in {}", tick, i,
                         interp::output_json(subject.program, got.ticks[tick]));
    }
    if (as_multiset(want.prints[tick]) != as_multiset(got.prints[tick])) {
      return fmt::format("tick {}: printed [{}], not [{}]", tick, fmt::join(got.prints[tick], " "),
                         fmt::join(want.prints[tick], " "));
    }
  }
  if (got.rested != want.rested) return "one run rests where the other goes on";
  if (want.error) return "";
  if (got.error) return "at the end: " + *got.error;
  if (got.warnings.empty() == want.warnings.empty()) return "";
  return fmt::format("warned [{}], not [{}]", fmt::join(got.warnings, " "),
                     fmt::join(want.warnings, " "));
}

// It stops before a tick in which the interpreter fails.
interp::Script script_of(const Subject& subject) {
  interp::Script script = subject.test.script;
  if (subject.expected.error) script.max_ticks = subject.expected.ticks.size();
  return script;
}

}  // namespace

Subject interpret_case(Case test, const std::string& path) {
  Subject subject{std::move(test), {}, {}, {}};
  Diagnostics diagnostics;
  subject.program = build_program({path, source_of(subject.test)}, {}, diagnostics);
  if (!diagnostics.has_errors()) check_graph(subject.program, diagnostics);
  if (!diagnostics.has_errors()) make_sums_exact(subject.program);
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    if (diagnostic.kind.severity != Severity::Error || !subject.rejection.empty()) continue;
    subject.rejection =
        fmt::format("rejected at line {}: {}", diagnostic.range.line, diagnostic.message);
  }
  if (subject.rejection.empty()) rerun(subject);
  return subject;
}

void rerun(Subject& subject) {
  subject.expected =
      run_script(subject.program, interpret(subject.program, most_items(subject.test.script)),
                 subject.test.script);
}

Case tighten_guards(Case test) {
  Case probe = test;
  probe.outputs.clear();
  for (const Case::Stage& stage : test.stages) {
    if (stage.digest.empty()) continue;
    const bool on_timeline = test.streams.at(stage.name).on_timeline;
    probe.outputs.push_back(fmt::format("{} -> map({}){}", stage.name, stage.digest,
                                        on_timeline ? " -> changes() -> map(|(d, _, _)| d)" : ""));
  }
  if (probe.outputs.empty()) return test;
  const Trace trace = interpret_case(std::move(probe)).expected;
  size_t output = 0;
  for (Case::Stage& stage : test.stages) {
    if (stage.digest.empty()) continue;
    std::set<int64_t> seen = {-999};  // Gives the list a type.
    for (const interp::Tick& tick : trace.ticks) {
      for (const Value& digest : tick[output]) seen.insert(digest.i64());
    }
    replace_all(stage.op, "$seen", fmt::format("[{}]", fmt::join(seen, ", ")));
    stage.digest.clear();
    ++output;
  }
  return test;
}

std::string compare_run(const Subject& subject, const hf::Definition& compiled) {
  return compare_traces(subject, run_script(subject.program, compiled, script_of(subject)));
}

std::string compare_runs(const Subject& subject, const hf::Definition& compiled) {
  std::string difference = compare_run(subject, compiled);
  if (!difference.empty()) return difference;
  interp::Script script = script_of(subject);
  const auto differs = [&](std::string_view how) {
    difference = compare_traces(subject, run_script(subject.program, compiled, script));
    if (!difference.empty()) difference = fmt::format("{}: {}", how, difference);
    return !difference.empty();
  };
  script.restarts = !compiled.identity.empty();
  if (script.restarts && differs("when restored after each tick")) return difference;
  const bool can_restart = script.restarts;
  for (const size_t workers : {2, 3, 7}) {
    script.threads = workers;
    script.restarts = can_restart && workers != 2;
    script.other_threads = workers == 3 ? 2 : 1;
    if (differs(fmt::format("on {} workers", workers))) break;
  }
  return difference;
}

std::string as_test_case(const Subject& subject, const std::string& comment) {
  const Case& test = subject.test;
  std::string text = comment;
  replace_all(text, "\n", "\n// ");
  text = "// " + text + "\n" + source_of(test) + "\n";
  if (!subject.rejection.empty()) return text;
  const bool ordered = std::all_of(test.outputs.begin(), test.outputs.end(), [&](const auto& name) {
    return test.streams.at(name).order == Order::Total;
  });
  if (ordered) text += "//! ordered\n";
  if (subject.expected.error) text += "//! fails error\n";
  if (!subject.expected.rested) text += "// It was stopped before its end.\n";
  const std::vector<interp::Tick>& in = test.script.ticks;
  const std::vector<interp::Tick>& out = subject.expected.ticks;
  for (size_t tick = 0; tick < std::max(in.size(), out.size()); ++tick) {
    if (tick < in.size()) text += "//> " + interp::input_json(subject.program, in[tick]) + "\n";
    if (tick < out.size()) text += "//< " + interp::output_json(subject.program, out[tick]) + "\n";
  }
  return text;
}

}  // namespace hfc::random
