// The sources of a random program, and what arrives on them.
#include <fmt/core.h>

#include <algorithm>

#include "tests/random/generator/builder.h"

namespace hfc::random {

using interp::Items;
using interp::Value;

Stream Builder::source() {
  if (options_.profile == Profile::Timeline) return timeline_input();
  if (options_.profile == Profile::Skewed && pool_.empty()) return busy_input();
  if (!pool_.empty() && dice_.percent(10)) return constant();
  if (options_.profile == Profile::Analytics && dice_.percent(75)) return event_input();
  const Ty type = dice_.percent(75) ? integer_pair() : integer();
  const bool deletes = options_.profile == Profile::Signed ||
                       options_.profile == Profile::Analytics ||
                       (options_.profile >= Profile::Relational && dice_.percent(45));
  if (deletes && dice_.percent(75)) return then(edit_input(type), "integrate()", type, Order::None);
  const Stream plain = plain_input(type);
  if (deletes) return dice_.percent(60) ? maintain(plain) : persist(plain);
  return dice_.percent(options_.profile >= Profile::Relational ? 75 : 40) ? persist(plain) : plain;
}

Stream Builder::input(const Ty& type, const std::function<Items(size_t tick)>& arrivals) {
  const std::string name = fmt::format("in{}", case_.inputs.size());
  const bool batch = options_.profile != Profile::Timeline && dice_.percent(7);
  Case::Input declared{name, type.spell(), batch ? "source_batch(" + name + ")" : name};
  if (options_.annotate_inputs && !batch) {
    if (dice_.percent(35)) declared.attributes += "#[ordered] ";
    if (dice_.percent(20)) declared.attributes += "#[at_least_once] ";
  }
  case_.inputs.push_back(declared);
  for (size_t tick = 0; tick < idle_.size(); ++tick) {
    case_.script.ticks[tick].push_back(arrivals(tick));
  }
  return declare({declared.stream, type, Order::Total});
}

// How many items an input gets in a tick.
int Builder::burst(size_t tick) {
  if (idle_[tick] || data_.percent(20)) return 0;
  return data_.between(1, tick == 0 ? 6 : 4);
}

Value Builder::value(const Ty& type) {
  if (type.kind == TypeKind::I64) return Value::integer(data_.below(data_.percent(75) ? 4 : 6));
  if (type.kind == TypeKind::Timestamp) return Value::integer(data_.below(4));
  Items fields;
  for (const Ty& part : type.parts) fields.push_back(value(part));
  return Value::list(std::move(fields));
}

Stream Builder::plain_input(const Ty& type) {
  return input(type, [&](size_t tick) {
    Items items;
    for (int i = burst(tick); i > 0; --i) items.push_back(value(type));
    return items;
  });
}

// Most deletions are of rows that are there.
Stream Builder::edit_input(const Ty& type) {
  Items present;
  return input(tuple({type, integer()}), [&](size_t tick) {
    Items edits;
    for (int i = burst(tick); i > 0; --i) {
      if (tick > 0 && !present.empty() && data_.percent(45)) {
        const auto victim = present.begin() + data_.below(present.size());
        edits.push_back(Value::pair(*victim, Value::integer(-1)));
        present.erase(victim);
        continue;
      }
      const int difference = data_.percent(82) ? 1 : data_.pick<int>({2, 2, 0, -1, -1, -2});
      edits.push_back(Value::pair(value(type), Value::integer(difference)));
      present.insert(present.end(), std::max(difference, 0), edits.back()[0]);
    }
    return edits;
  });
}

Stream Builder::constant() {
  const std::string op = dice_.text({"source_iter", "repeat_iter", "repeat_iter"});
  const bool pairs = dice_.percent(50);
  const char* items = pairs ? "([($k, $k), ($k, $k), ($k, $k)])" : "([$k, $k])";
  return stage(op + closure(integer(), items), {}, pairs ? integer_pair() : integer(),
               Order::Total);
}

// With times that mostly rise, from before zero.
Stream Builder::event_input() {
  int clock = data_.between(-6, 2);
  return input(event(), [&](size_t tick) {
    Items events;
    for (int i = burst(tick); i > 0; --i) {
      clock += data_.pick<int>({0, 0, 1, 1, 2, 4});
      const Value time = Value::integer(clock - (data_.percent(30) ? data_.below(6) : 0));
      const Value key = Value::integer(data_.below(3));
      events.push_back(Value::pair(key, Value::pair(time, value(integer()))));
    }
    return events;
  });
}

// A time at or after `earliest`, in a grid of at most some dozens.
Value Builder::time_from(const Value& earliest) {
  const size_t coordinates = std::max<size_t>(time_.parts.size(), 1);
  const int last = std::vector<int>{5, 3, 2, 1}[coordinates - 1];
  const auto later = [&](const Value& from) {
    const int step = data_.percent(40) ? 0 : data_.between(1, has_frontier_ ? 2 : last);
    return Value::integer(std::min<int64_t>(from.i64() + step, last));
  };
  if (coordinates == 1) return later(earliest);
  Items time;
  for (const Value& from : earliest.items()) time.push_back(later(from));
  return Value::list(std::move(time));
}

// Also sets capabilities_.
Stream Builder::frontier_input() {
  capabilities_.assign(idle_.size(), capabilities_[0]);
  Items held = capabilities_[0];
  return input(of(TypeKind::Vec, time_), [&](size_t tick) -> Items {
    capabilities_[tick] = held;
    if (idle_[tick] || data_.percent(45)) return {};
    Items next;
    for (int i = data_.between(1, 2); i > 0; --i) next.push_back(time_from(data_.pick(held)));
    held = next;
    return {Value::list(next)};
  });
}

Stream Builder::timeline_input() {
  if (capabilities_.empty()) {
    const int coordinates = dice_.pick<int>({1, 1, 2, 2, 2, 2, 2, 3, 3, 4});
    time_ = coordinates == 1 ? integer() : tuple(std::vector<Ty>(coordinates));
    if (coordinates == 2 && dice_.percent(8)) time_.parts[1] = {TypeKind::Timestamp};
    const Value zero = Value::integer(0);
    capabilities_.assign(idle_.size(),
                         {coordinates == 1 ? zero : Value::list(Items(coordinates, zero))});
    has_frontier_ = dice_.percent(50);
  }
  on_timeline_ = false;
  if (has_frontier_ && (frontier_.name.empty() || dice_.percent(25))) frontier_ = frontier_input();

  const Ty type = dice_.percent(80) ? integer_pair() : integer();
  Items inserted;
  const Stream updates = input(tuple({type, time_, integer()}), [&](size_t tick) {
    Items items;
    for (int i = std::min(burst(tick), tick == 0 ? 5 : 2); i > 0; --i) {
      const Value time = time_from(data_.pick(capabilities_[tick]));
      const bool repeats = !inserted.empty() && data_.percent(45);
      inserted.push_back(repeats ? data_.pick(inserted) : value(type));
      const int difference = repeats && data_.percent(70) ? -1 : data_.percent(90) ? 1 : 2;
      items.push_back(Value::list({inserted.back(), time, Value::integer(difference)}));
    }
    return items;
  });
  Wires wires = {{"[updates]", updates.name}};
  if (has_frontier_) wires.push_back({"[frontier]", frontier_.name});
  on_timeline_ = true;
  return stage("timeline()", std::move(wires), type, Order::None);
}

// Leaves the region and enters it again, which must make no difference.
Stream Builder::retime(Stream in) {
  if (has_frontier_) return unique(in);  // Changes come only once no capability covers them.
  on_timeline_ = false;
  const Stream updates = then(in, "changes()", tuple({in.type, time_, integer()}), Order::None);
  on_timeline_ = true;
  return stage("timeline()", {{"[updates]", updates.name}}, in.type, Order::None);
}

}  // namespace hfc::random
