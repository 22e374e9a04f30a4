#include "compiler/simulate/summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/analysis/naming.h"
#include "compiler/interp/encoding.h"

namespace hfc::simulation {
namespace {

constexpr size_t kMaxTicksShown = 12;
constexpr size_t kMaxItemsShown = 12;

std::string items_text(const Program& program, TypeId type, const interp::Items& items) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < std::min(items.size(), kMaxItemsShown); ++i)
    texts.push_back(interp::to_json(program.types, type, items[i]));
  if (texts.size() < items.size())
    texts.push_back(fmt::format("and {} more", items.size() - texts.size()));
  return texts.empty() ? "nothing" : fmt::to_string(fmt::join(texts, ", "));
}

std::string_view state_name(State state) {
  if (state == State::SumOfChanges) return "sum of changes";
  return state == State::LastTick ? "last tick" : "last tick before unpersist()";
}

std::string show_run(const Program& program, const Finding& finding, size_t side) {
  const Witness& witness = *finding.witness;
  const std::vector<interp::Tick>& given = witness.scripts[side].ticks;
  const Observation& seen = witness.seen[side];
  std::string text;
  for (size_t tick = 0; tick < std::min(seen.ticks.size(), kMaxTicksShown); ++tick) {
    text += fmt::format("    tick {}: {} gives {}\n", tick,
                        tick < given.size() ? interp::input_json(program, given[tick]) : "{}",
                        items_text(program, finding.sink.type, seen.ticks[tick]));
  }
  if (seen.ticks.size() > kMaxTicksShown)
    text += fmt::format("    and {} more ticks\n", seen.ticks.size() - kMaxTicksShown);
  if (witness.breach != Breach::State || finding.sink.state == State::LastTick) return text;
  for (size_t i = 0; i < seen.state.size(); ++i) {
    text += fmt::format("    {}: {}\n", state_name(finding.sink.state),
                        items_text(program, finding.state_types[i], seen.state[i]));
  }
  return text;
}

std::string_view what_held(Verdict verdict) {
  switch (verdict) {
    case Verdict::Deterministic:
      return "each tick was the same in all runs";
    case Verdict::Consistent:
      return "all runs gave the same items";
    case Verdict::Convergent:
      return "all runs ended the same";
    case Verdict::Inconsistent:
      break;
  }
  return "but no two runs were found to differ";
}

std::string show_finding(const Program& program, const Finding& finding, bool assumes,
                         const SaveTicks& save) {
  const Node& node = program.nodes[finding.sink.node];
  const SourceRange at = written_at(node);
  const bool is_output = node.op == Op::DestSink;
  const Verdict verdict = finding.sink.verdict;
  std::string text = fmt::format(
      "{} is {}",
      is_output ? mention(program, node) : fmt::format("for_each() at line {}", at.line),
      verdict_name(verdict));
  if (!finding.witness)
    return fmt::format("{}{} {}\n", text, verdict == Verdict::Inconsistent ? "," : ":",
                       what_held(verdict));

  if (verdict == Verdict::Inconsistent) {
    text += ": these two runs get the same items, and differ\n";
  } else {
    text += fmt::format(", yet these two runs differ: {}\n",
                        assumes ? "an #[assume] or a lattice's law is false"
                                : "that is a bug in hfc; please report it");
  }
  const std::string stem = is_output ? program.outputs[node.stream].name
                                     : fmt::format("for_each-{}", finding.sink.probe);
  for (size_t side = 0; side < 2; ++side) {
    const std::string name = fmt::format("{}-{}.jsonl", stem, side + 1);
    text += fmt::format("  {}\n{}", save(name, tick_file(program, finding.witness->scripts[side])),
                        show_run(program, finding, side));
  }
  return text;
}

std::string show_assumption(const AssumptionTest& test) {
  const std::string& subject = test.claim;
  if (!test.counter_example.empty())
    return fmt::format("{} is false: {}\n", subject, test.counter_example);
  if (test.trials == 0) return subject + " has nothing to test\n";
  return fmt::format("{} held in {} trials\n", subject, test.trials);
}

}  // namespace

std::string summarize(const Program& program, const Outcome& outcome, const SaveTicks& save) {
  std::string text;
  for (const Finding& finding : outcome.findings)
    text += show_finding(program, finding, has_assumptions(program), save);
  for (const AssumptionTest& test : outcome.assumptions) text += show_assumption(test);
  if (outcome.cut_off_runs != 0)
    text += fmt::format("{} runs did not come to rest, and were cut off\n", outcome.cut_off_runs);
  if (outcome.failed_runs == 0) return text + fmt::format("{} runs\n", outcome.runs);
  return text + fmt::format("{} runs, of which {} failed and were left out; the first: {}\n",
                            outcome.runs, outcome.failed_runs, outcome.first_failure);
}

}  // namespace hfc::simulation
