#include "compiler/simulate/timing.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/analysis/signature.h"
#include "compiler/interp/encoding.h"

namespace hfc::simulation {
namespace {

// The naive meaning redoes all history in each tick, so a long input gets longer ticks.
constexpr size_t kUsualTicks = 16;
constexpr int64_t kShortestPeriod = 1'000'000;
constexpr int64_t kLongestPeriod = int64_t{86'400} * 1'000'000'000;

}  // namespace

Network::Network(const Program& program) : program_(program), is_batch_(program.inputs.size()) {
  bool reads_clock = false;
  for (const Node& node : program.nodes) {
    if (node.op == Op::SourceBatch) is_batch_[node.stream] = true;
    reads_clock |= node.op == Op::SourceInterval;
  }
  int64_t longest = 0;
  for (const Function& function : program.functions) {
    walk(function.body, [&](const Expr& expr) {
      reads_clock |= expr.is(Builtin::Now);
      if (expr.kind != ExprKind::Literal || program.types.kind(expr.type) != TypeKind::Duration)
        return;
      longest = std::max(longest, std::get<int64_t>(expr.literal));
    });
  }
  if (reads_clock) period_ = std::clamp(longest, kShortestPeriod, kLongestPeriod);
}

Timing Network::at_once(const Workload& workload) const {
  Timing timing{{{}}, period_};
  for (size_t input = 0; input < workload.size(); ++input) {
    for (size_t item = 0; item < workload[input].size(); ++item)
      timing.ticks[0].push_back({input, item});
  }
  return timing;
}

// A repeat may come at any time after the item itself.
std::vector<Arrival> Network::sequence(size_t input, size_t items, Dice& dice) const {
  std::vector<Arrival> firsts;
  for (size_t item = 0; item < items; ++item) firsts.push_back({input, item});
  if (is_batch_[input]) return firsts;
  if (!program_.inputs[input].ordered && dice.percent(80)) dice.shuffle(firsts);
  if (!program_.inputs[input].at_least_once || dice.percent(25)) return firsts;
  std::vector<Arrival> all;
  for (const Arrival arrival : firsts) {
    all.push_back(arrival);
    while (dice.percent(25))
      all.push_back(all[dice.percent(50) ? all.size() - 1 : dice.below(all.size())]);
  }
  return all;
}

Timing Network::at_random(const Workload& workload, Dice& dice) const {
  Timing timing{{{}}, period_ / 2 * static_cast<int64_t>(1 + dice.below(4)), dice.bits()};
  std::vector<std::vector<Arrival>> sequences;
  std::vector<size_t> inputs;
  for (size_t input = 0; input < workload.size(); ++input) {
    sequences.push_back(sequence(input, workload[input].size(), dice));
    if (is_batch_[input])
      timing.ticks[0].insert(timing.ticks[0].end(), sequences[input].begin(),
                             sequences[input].end());
    if (!is_batch_[input]) inputs.push_back(input);
  }
  if (inputs.empty() && period_ == 0) return timing;

  // Whose turn it is: one input after another, or all mixed.
  dice.shuffle(inputs);
  std::vector<size_t> turns;
  for (const size_t input : inputs) turns.insert(turns.end(), sequences[input].size(), input);
  if (dice.percent(60)) dice.shuffle(turns);

  const size_t items_per_tick = (1 + dice.below(4)) * (1 + turns.size() / kUsualTicks);
  const size_t idle_percent = dice.percent(50) ? 0 : 35;
  const auto idle = [&] {
    while (dice.percent(idle_percent)) timing.ticks.emplace_back();
  };
  std::vector<size_t> taken(workload.size());
  idle();
  for (size_t i = 0; i < turns.size(); ++i) {
    if (i > 0 && dice.below(items_per_tick) == 0) {
      timing.ticks.emplace_back();
      idle();
    }
    timing.ticks.back().push_back(sequences[turns[i]][taken[turns[i]]++]);
  }
  idle();
  return timing;
}

interp::Script script_of(const Workload& workload, const Timing& timing) {
  interp::Script script;
  script.seed = timing.seed;
  for (const std::vector<Arrival>& arrivals : timing.ticks) {
    if (timing.tick_nanos != 0)
      script.clock.push_back(timing.tick_nanos * static_cast<int64_t>(script.ticks.size()));
    interp::Tick& tick = script.ticks.emplace_back(workload.size());
    for (const Arrival arrival : arrivals)
      tick[arrival.input].push_back(workload[arrival.input][arrival.item]);
  }
  return script;
}

std::string tick_file(const Program& program, const interp::Script& script) {
  Types types;
  const TypeId timestamp = types.get(TypeKind::Timestamp);
  std::string text;
  for (size_t i = 0; i < script.ticks.size(); ++i) {
    std::string line = interp::input_json(program, script.ticks[i]);
    if (i < script.clock.size()) {
      const std::string now =
          interp::to_json(types, timestamp, interp::Value::integer(script.clock[i]));
      line.insert(1, fmt::format("\"@now\": {}{}", now, line == "{}" ? "" : ", "));
    }
    text += line + "\n";
  }
  return text;
}

}  // namespace hfc::simulation
