#include "tests/random/brute_force.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/interp/interp.h"

namespace hfc::random {
namespace {

using interp::Items;
using interp::Value;
using Time = std::vector<int64_t>;

Time coordinates_of(const Value& time) {
  if (time.kind() != Value::Kind::List) return {time.i64()};
  Time coordinates;
  for (const Value& coordinate : time.items()) coordinates.push_back(coordinate.i64());
  return coordinates;
}

// Those of the (item, time, difference)s on one stream whose time is at or before `limit`.
Items up_to(const std::vector<interp::Tick>& ticks, size_t stream, const Time& limit) {
  Items found;
  for (const interp::Tick& tick : ticks) {
    for (const Value& update : tick[stream]) {
      const Time time = coordinates_of(update[1]);
      if (std::equal(time.begin(), time.end(), limit.begin(), std::less_equal<>())) {
        found.push_back(update);
      }
    }
  }
  return found;
}

// The same program with tables for timelines, and only the outputs that were changes().
Case without_time(Case test) {
  std::vector<std::string> ends;
  for (Case::Stage& stage : test.stages) {
    if (stage.op == "timeline()" && std::ranges::count(ends, stage.inputs[0].stream) != 0) {
      stage.op = "identity()";
      stage.inputs[0].port.clear();
    } else if (stage.op == "timeline()") {
      stage.op = "map(|(x, _, difference)| (x, difference)) -> integrate()";
      stage.inputs = {{"", stage.inputs[0].stream}};
    } else if (stage.op == "changes()") {
      stage.op = "identity()";
      ends.push_back(stage.name);
    }
  }
  std::erase_if(test.outputs,
                [&](const auto& name) { return std::ranges::count(ends, name) == 0; });
  return sliced(std::move(test));
}

// Every time up to the greatest coordinates of any update.
std::vector<Time> grid_of(const std::vector<interp::Tick>& ticks) {
  Time last;
  for (const interp::Tick& tick : ticks) {
    for (const Items& updates : tick) {
      for (const Value& update : updates) {
        const Time time = coordinates_of(update[1]);
        last.resize(time.size());
        for (size_t i = 0; i < time.size(); ++i) last[i] = std::max(last[i], time[i]);
      }
    }
  }
  std::vector<Time> grid;
  for (Time time(last.size()); !last.empty();) {
    grid.push_back(time);
    size_t i = 0;
    for (; i < time.size() && time[i] == last[i]; ++i) time[i] = 0;
    if (i == time.size()) break;
    ++time[i];
  }
  return grid;
}

}  // namespace

std::string check_every_time(const Subject& subject) {
  if (!subject.expected.rested) return "";
  Case timeless = without_time(subject.test);
  if (timeless.outputs.empty()) return "";
  const std::vector<interp::Tick> updates = std::exchange(timeless.script.ticks, {});
  const Subject plain = interpret_case(std::move(timeless));
  if (!plain.rejection.empty()) return "without time: " + plain.rejection;
  const hf::Definition definition = interpret(plain.program);

  for (const Time& time : grid_of(updates)) {
    interp::Script script{{interp::Tick()}};
    for (size_t i = 0; i < plain.test.inputs.size(); ++i) {
      script.ticks[0].push_back(up_to(updates, i, time));
    }
    const interp::Trace trace = run_script(plain.program, definition, script);
    if (trace.error) return "without time: " + *trace.error;
    for (size_t i = 0; i < plain.test.outputs.size(); ++i) {
      const std::vector<std::string>& all = subject.test.outputs;
      const size_t output = std::ranges::find(all, plain.test.outputs[i]) - all.begin();
      std::map<Value, int64_t> excess;
      for (const Value& change : up_to(subject.expected.ticks, output, time)) {
        excess[change[0]] += change[2].i64();
      }
      for (const Value& item : trace.ticks[0][i]) --excess[item];
      if (std::ranges::any_of(excess, [](const auto& entry) { return entry.second != 0; })) {
        return fmt::format("the changes of out{} do not add up at ({})", output,
                           fmt::join(time, ", "));
      }
    }
  }
  return "";
}

}  // namespace hfc::random
