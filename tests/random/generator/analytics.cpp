// Steps that add aggregates, windows and the joins on time.
#include <fmt/core.h>

#include "tests/random/generator/builder.h"

namespace hfc::random {
namespace {

struct Formula {
  const char* text;
  Ty type = {};
};

// A float is cut to an integer at once, far from any boundary, so that rounding cannot show.
Formula random_formula(Dice& dice, bool ordered) {
  if (ordered && dice.percent(30)) {
    return dice.pick<Formula>({{"first($v)"}, {"last($v)"}, {"collect($v)", of(TypeKind::Vec)}});
  }
  return dice.pick<Formula>({
      {"count()"},
      {"sum($v)"},
      {"sum($v * $v) - count()"},
      {"sum($v) / count()"},
      {"min($v)"},
      {"max($v)"},
      {"max(($v, $v)).1"},
      {"count_distinct($n)"},
      {"any($c)", {TypeKind::Bool}},
      {"all($c)", {TypeKind::Bool}},
      {"top(2, $v)", of(TypeKind::Vec)},
      {"bottom(3, $v)", of(TypeKind::Vec)},
      {"count(if $c { Some($v) } else { None })"},
      {"min(if $c { Some($v) } else { None })", of(TypeKind::Option)},
      {"(mean($v) * 10.0 + 0.3183).floor() as i64"},
      {"(median($v) * 2.0) as i64"},
      {"(sum($v as f64 / 4.0) * 4.0) as i64"},
      {"(variance($v) * 10.0 + 0.3183).floor() as i64"},
      {"(covariance_of(($v, $v % 3)) * 10.0 + 0.3183).floor() as i64"},
      {"(correlation_of(($v as f64 * 1e12, $v % 3)).min(2.0) * 10.0 + 0.3183).floor() as i64"},
      {"(stddev($v as f64) * 10.0 + 0.3183).floor() as i64"},
  });
}

}  // namespace

std::pair<std::string, Ty> Builder::aggregation(const Ty& row, bool ordered) {
  const Formula first = random_formula(dice_, ordered);
  if (dice_.percent(55)) return {closure(row, std::string("|$p| ") + first.text), first.type};
  const Formula second = random_formula(dice_, ordered);
  return {closure(row, fmt::format("|$p| ({}, {})", first.text, second.text)),
          tuple({first.type, second.type})};
}

Stream Builder::aggregate(Stream in) {
  const bool by_key = dice_.percent(65);
  if (by_key) in = keyed(in, random_key_type(dice_));
  const auto [formula, type] = aggregation(by_key ? in.type.parts[1] : in.type, in.ordered());
  const std::string arguments = lifetimes(1) + "(" + formula + ")";
  if (!by_key) return then(in, "aggregate" + arguments, type, Order::Total);
  return then(in, "aggregate_keyed" + arguments, tuple({in.type.parts[0], type}), Order::None);
}

Stream Builder::rolling(Stream in) {
  in = in_order(keyed(in, integer()));
  const auto [formula, type] = aggregation(in.type.parts[1], true);
  const int length = dice_.between(1, 4);
  return then(in, fmt::format("rolling{}({}, {})", lifetimes(1), length, formula),
              tuple({integer(), tuple({in.type.parts[1], type})}), Order::Total);
}

Stream Builder::window(Stream in) {
  // No row may come after the input has ended, as one from a replaying stream could.
  if (!in.name.starts_with("in") || in.type != event()) in = event_input();
  if (dice_.percent(15))
    in = keeping(in, dice_.text({"defer_tick()", "seal::<'static>()", "unique()"}));
  Wires wires = {{"[rows]", in.name}};
  if (dice_.percent(25)) {
    const Stream clock = then(event_input(), "map(|(_, (t, _))| Timestamp::from_millis(t))",
                              {TypeKind::Timestamp}, Order::Total);
    wires.push_back({"[watermark]", clock.name});
  }
  const auto [formula, type] = aggregation(integer_pair(), true);
  const std::string head =
      dice_.text({"tumbling(3ms", "tumbling(5ms", "hopping(4ms, 2ms", "hopping(5ms, 2ms",
                  "hopping(2ms, 3ms", "sessions(2ms", "sessions(3ms", "sessions(5ms"});
  const std::string op = fmt::format("{}, {}ms, |(t, _)| Timestamp::from_millis(t), {})", head,
                                     dice_.pick<int>({0, 1, 3, 6}), formula);
  return fork(stage(op, std::move(wires), {}, Order::None),
              {{"[closed]", tuple({integer(), {TypeKind::Timestamp}, type})}, {"[late]", event()}});
}

Stream Builder::align(Stream in) {
  const Stream left = in_order(as(in, event()));
  const Stream right = in_order(as(pick(), event()));
  return stage("align(|(_, (t, _))| t)", {{"[0]", left.name}, {"[1]", right.name}}, event(),
               Order::Total);
}

Stream Builder::asof_join(Stream in) {
  const Stream left = as(in, event());
  const Stream right = in_order(as(pick(), event()));
  return stage("asof_join" + lifetimes(2) + "(|(t, _)| t, |(t, _)| t)",
               {{"[0]", left.name}, {"[1]", right.name}},
               tuple({integer(), tuple({integer_pair(), of(TypeKind::Option, integer_pair())})}),
               Order::None);
}

}  // namespace hfc::random
