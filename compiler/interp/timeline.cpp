#include "compiler/interp/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/interp/encoding.h"

namespace hfc::interp {
namespace {

Value time_zero(const Types& types, TypeId time) {
  if (!is_record(types.kind(time))) return Value::integer(0);
  return Value::list(Items(types[time].parts.size(), Value::integer(0)));
}

Value least_upper_bound(const Value& a, const Value& b) {
  if (a.kind() != Value::Kind::List) return std::max(a, b);
  Items coordinates;
  for (size_t i = 0; i < a.size(); ++i) coordinates.push_back(std::max(a[i], b[i]));
  return Value::list(std::move(coordinates));
}

bool covers(const Value& capabilities, const Value& time) {
  return std::any_of(capabilities.items().begin(), capabilities.items().end(),
                     [&](const Value& capability) { return at_or_before(capability, time); });
}

TypeId time_type(const Application& step) { return step.types().part(step.input_type(0), 1); }

void add_updates(const Application& step) {
  const Value zero = time_zero(step.types(), time_type(step));
  for (const Value& update : step.inputs[0]) {
    const Value& time = update[1];
    const auto shown = [&] { return to_json(step.types(), time_type(step), time); };
    if (!at_or_before(zero, time)) step.fail(fmt::format("the time {} is negative", shown()));
    if (step.memory.mark && !covers(*step.memory.mark, time)) {
      step.fail(fmt::format("no capability for an update at time {}: the frontier is {}", shown(),
                            to_json(step.types(), step.input_type(1), *step.memory.mark)));
    }
    step.add(step.memory.table, Value::pair(time, update[0]), update[2].integer());
  }
}

}  // namespace

bool at_or_before(const Value& a, const Value& b) {
  if (a.kind() != Value::Kind::List) return a <= b;
  return std::equal(a.items().begin(), a.items().end(), b.items().begin(), std::less_equal<>());
}

void collect_updates(const Application& step) {
  if (!step.node.inputs[1].from) return add_updates(step);
  std::optional<Value>& held = step.memory.mark;
  if (!held) held = Value::list({time_zero(step.types(), time_type(step))});
  add_updates(step);
  for (const Value& frontier : step.inputs[1]) {
    for (const Value& time : frontier.items()) {
      if (covers(*held, time)) continue;
      step.fail(fmt::format("the frontier moves back: no capability for time {} in {}",
                            to_json(step.types(), time_type(step), time),
                            to_json(step.types(), step.input_type(1), *held)));
    }
    held = frontier;
  }
  if (step.ended[1]) held = Value();
}

Table counts_at(const Application& step, const Memory& timeline, const Value& time) {
  Table counts;
  for (const auto& [update, difference] : timeline.table) {
    if (at_or_before(update[0], time)) step.add(counts, update[1], difference.integer());
  }
  return counts;
}

Items times_of_interest(const Types& types, TypeId time,
                        const std::vector<const Memory*>& timelines) {
  std::set<Value> closed = {time_zero(types, time)};
  for (const Memory* timeline : timelines) {
    for (const auto& [update, difference] : timeline->table) {
      if (closed.contains(update[0])) continue;
      for (const Value& other : Items(closed.begin(), closed.end())) {
        closed.insert(least_upper_bound(other, update[0]));
      }
    }
  }
  return {closed.begin(), closed.end()};
}

Items timeline_changes(const Application& step, const Items& times,
                       const std::function<Items(const Value&)>& contents,
                       const std::vector<const Memory*>& region) {
  // The change at a time is whatever the changes before it leave unexplained.
  Memory wanted;
  for (const Value& time : times) {
    const Table explained = counts_at(step, wanted, time);
    for (const Value& item : contents(time)) step.add(wanted.table, Value::pair(time, item), 1);
    for (const auto& [item, count] : explained) {
      step.add(wanted.table, Value::pair(time, item), -count.integer());
    }
  }
  Table owed = std::move(wanted.table);
  for (const auto& [change, count] : step.memory.table) step.add(owed, change, -count.integer());

  Items out;
  for (const auto& [change, count] : owed) {
    const Value& time = change[0];
    const bool is_open = std::any_of(region.begin(), region.end(), [&](const Memory* timeline) {
      return timeline->mark && covers(*timeline->mark, time);
    });
    if (is_open) continue;
    step.add(step.memory.table, change, count.integer());
    out.push_back(Value::list({change[1], time, count}));
  }
  std::stable_partition(out.begin(), out.end(), [](const Value& c) { return c[2].i64() < 0; });
  return out;
}

Items as_of(const Application& step) {
  add_updates(step);
  Items out;
  for (const Value& time : step.inputs[1]) {
    for (const Value& item : step.expand(counts_at(step, step.memory, time))) {
      out.push_back(Value::pair(time, item));
    }
    step.check_size(out.size());
  }
  return out;
}

}  // namespace hfc::interp
