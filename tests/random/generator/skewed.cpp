// Steps over ticks of dozens of rows or more, most of which have one key. It takes that many before
// workers share a hot key, even with the sizes for tests. All of them keep the key of their input.
#include <fmt/core.h>

#include "tests/random/generator/builder.h"

namespace hfc::random {

using interp::Items;
using interp::Value;

// As event_input(). Each tick may have another hot key. Every third script has hundreds of rows in
// a tick, so that trades also come while earlier ones are being delivered.
Stream Builder::busy_input() {
  int clock = data_.between(-6, 2);
  return input(event(), [&](size_t tick) {
    Items events;
    const int hot = data_.below(3);
    for (int i = burst(tick) * (options_.script % 3 == 1 ? 60 : 12); i > 0; --i) {
      clock += data_.percent(75) ? 0 : data_.pick<int>({1, 1, 2, 4});
      const Value time = Value::integer(clock - (data_.percent(30) ? data_.below(6) : 0));
      const Value key = Value::integer(data_.percent(80) ? hot : data_.below(4));
      events.push_back(Value::pair(key, Value::pair(time, value(integer()))));
    }
    return events;
  });
}

// A few rows, which may stay or be deleted.
Stream Builder::table(const Ty& type) {
  if (dice_.percent(25)) return then(edit_input(type), "integrate()", type, Order::None);
  const Stream rows = plain_input(type);
  return dice_.percent(60) ? persist(rows) : rows;
}

Stream Builder::look_up(Stream in) {
  in = as(in, event());
  if (dice_.percent(35)) in = dice_.percent(50) ? persist(in) : recent_events(in);
  if (dice_.percent(20)) {
    return stage("anti_join()", {{"[pos]", in.name}, {"[neg]", table(integer()).name}}, event(),
                 Order::None);
  }
  const std::string op = dice_.text(
      {"join_multiset()", "join_multiset()", "join()", "join_multiset::<'tick, 'static>()"});
  Stream pairs = stage(op, {{"[0]", in.name}, {"[1]", table(integer_pair()).name}},
                       tuple({integer(), tuple({integer_pair(), integer()})}), Order::None);
  if (dice_.percent(40)) {
    const std::string test = dice_.text({"v != x", "v <= x", "x <= v && v <= x + 1"});
    pairs = keeping(pairs, "filter(|(_, ((_, v), x))| " + test + ")");
  }
  const std::string value = dice_.text({"x", "v", "(v + x) % 4"});
  return then(pairs, "map(|(k, ((t, v), x))| (k, (t, " + value + ")))", event(), Order::None);
}

// The second key spans the first join's inputs.
Stream Builder::look_up_two(Stream in) {
  const Stream pairs =
      stage("join_multiset()", {{"[0]", as(in, event()).name}, {"[1]", table(integer_pair()).name}},
            tuple({integer(), tuple({integer_pair(), integer()})}), Order::None);
  const Stream rows = then(pairs, "map(|(k, ((t, v), x))| ((v, x), (k, t)))",
                           tuple({integer_pair(), integer_pair()}), Order::None);
  const Stream allowed = then(table(integer_pair()), "map(|pair| (pair, ()))",
                              tuple({integer_pair(), tuple({})}), Order::None);
  const Stream found =
      stage("join_multiset()", {{"[0]", rows.name}, {"[1]", allowed.name}},
            tuple({integer_pair(), tuple({integer_pair(), tuple({})})}), Order::None);
  return then(found, "map(|((_, x), ((k, t), _))| (k, (t, x)))", event(), Order::None);
}

Stream Builder::look_up_by_time(Stream in) {
  const std::string op = "asof_join" + dice_.text({"", "::<'tick, 'static>"});
  const Stream found = stage(
      op + "(|(t, _)| t, |(t, _)| t)", {{"[0]", as(in, event()).name}, {"[1]", event_input().name}},
      tuple({integer(), tuple({integer_pair(), of(TypeKind::Option, integer_pair())})}),
      Order::None);
  return then(found, "map(|(k, ((t, _), q))| (k, (t, q.unwrap_or((0, 7)).1)))", event(),
              Order::None);
}

Stream Builder::busy_window(Stream in) {
  return window(in.name.starts_with("in") ? in : busy_input());
}

Stream Builder::busy_deletions(Stream in) {
  const Stream recent = recent_events(as(in, event()));
  return dice_.percent(80) ? aggregate(recent) : recent;
}

Stream Builder::recent_events(const Stream& in) {
  const Stream clock =
      then(dice_.percent(50) ? in : event_input(), "map(|(_, (t, _))| t)", integer(), Order::None);
  return stage(closure(integer(), "persist_until(|(_, (t, _))| t + 2 * $k)"),
               {{"[items]", in.name}, {"[clock]", clock.name}}, event(), Order::None);
}

}  // namespace hfc::random
