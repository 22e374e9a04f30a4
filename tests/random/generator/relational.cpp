// Steps in the shapes that the optimiser looks for, and close to them.
#include <fmt/core.h>

#include "tests/random/generator/builder.h"

namespace hfc::random {

// A join of wide rows with text in them, of which later operators test some and read few.
Stream Builder::wide_join(Stream in) {
  const Ty text = {TypeKind::String};
  const Ty rest = tuple({integer(), text, of(TypeKind::Option), integer()});
  const Ty row = tuple({integer(), rest});
  const Stream left = mapped(in, row), right = mapped(pick(), row);
  const std::string op = dice_.text({"join", "join_multiset", "join_multiset"});
  Stream pairs = stage(op + lifetimes(2) + "()", {{"[0]", left.name}, {"[1]", right.name}},
                       tuple({integer(), tuple({rest, rest})}), Order::None);
  const std::string pattern = "(k, ((a, s, o, b), (c, t, p, d)))";
  for (int tests = dice_.below(3); tests > 0; --tests) {
    const std::string test =
        dice_.text({"a == c", "s == t", "(a, b) != (c, d)", "k == b && d != 1", "a % 2 == d % 2",
                    "k != 1", "o == p || a > 0", "!(a > 2 || b != d)", "c == k", "a == d && b == d",
                    "o.is_some() && o.unwrap() <= c", "a != 0 && 6 / a > c", "s <= t && b < 3"});
    pairs = keeping(pairs, fmt::format("filter(|{}| {})", pattern, test));
    if (dice_.percent(15)) pairs = guard(pairs);
    if (dice_.percent(15)) pairs = dice_.percent(50) ? unique(pairs) : unpersist(pairs);
  }
  const std::string result = dice_.text({"(k, a)", "(b, c)", "(k, k)", "(t.len(), d)",
                                         "(o.unwrap_or(c), b)", "{ let x = d; (x, a + b) }"});
  return then(pairs, fmt::format("map(|{}| {})", pattern, result), integer_pair(), Order::None);
}

// Pairs that an inequality picks.
Stream Builder::band_join(Stream in) {
  const bool by_key = dice_.percent(35);
  const Ty row = by_key ? tuple({integer(), integer_pair()}) : integer_pair();
  Stream sides[] = {as(in, integer_pair()), as(pick(), integer_pair())};
  for (Stream& side : sides) {
    if (by_key) side = then(side, "map(|(a, b)| (a / 4, (a, b)))", row, Order::None);
  }
  const std::string op = (by_key ? "join" : "cross_join") + dice_.text({"", "_multiset"});
  const Ty both = tuple({integer_pair(), integer_pair()});
  Stream pairs = stage(op + lifetimes(2) + "()", {{"[0]", sides[0].name}, {"[1]", sides[1].name}},
                       by_key ? tuple({integer(), both}) : both, Order::None);
  if (by_key) pairs = then(pairs, "map(|(_, both)| both)", both, Order::None);
  const std::string test = dice_.text(
      {"a <= c && c < b", "a < d", "b >= c", "a <= d && c <= b", "(a..b).contains(d)", "a + 1 == c",
       "(a - c).abs() <= 1", "c - a < 2 && b != d", "1 < b - d", "a != 0 && 4 / a > c", "a == c",
       "!(a > c) && b + 2 > d", "a < c || b < d", "(a, b) < (c, d)"});
  pairs = keeping(pairs, "filter(|((a, b), (c, d))| " + test + ")");
  return then(pairs, "map(|((a, b), (c, d))| " + dice_.text({"(a, d)", "(b, a)", "(c, c)"}) + ")",
              integer_pair(), Order::None);
}

// Rows compared with an aggregate, which moves.
Stream Builder::threshold(Stream in) {
  const Stream rows = then(as(in, integer_pair()), "map(|(a, b)| (a / 3, (a, b)))",
                           tuple({integer(), integer_pair()}), Order::None);
  const Stream measured = dice_.percent(60) ? rows : as(pick(), rows.type);
  const std::string measure = dice_.text({"count() % 5", "sum(v.1) % 5", "max(v.1)", "min(v.0)"});
  const Stream limits =
      then(measured, "aggregate_keyed(|v| " + measure + ")", integer_pair(), Order::None);
  const bool flipped = dice_.percent(40);
  const Ty both = flipped ? tuple({integer(), integer_pair()}) : tuple({integer_pair(), integer()});
  Stream pairs =
      stage("join" + dice_.text({"", "_multiset"}) + "()",
            {{flipped ? "[1]" : "[0]", rows.name}, {flipped ? "[0]" : "[1]", limits.name}},
            tuple({integer(), both}), Order::None);
  const std::string pattern = flipped ? "(k, (m, (a, b)))" : "(k, ((a, b), m))";
  const std::string test = dice_.text({"b > m", "b <= m", "m - b < 1", "b + 1 >= m && a != 1",
                                       "b == m", "b < m && m != 2", "b != 0 && 4 / b < m"});
  pairs = keeping(pairs, fmt::format("filter(|{}| {})", pattern, test));
  if (dice_.percent(20)) pairs = guard(pairs);
  return then(
      pairs,
      fmt::format("map(|{}| {})", pattern, dice_.text({"(a, b)", "(k, a)", "(a, b)", "(a, m)"})),
      integer_pair(), Order::None);
}

Stream Builder::recent(Stream in) {
  return keeping(in, closure(in.type, dice_.text({"filter(|$p| $v + 2 > current_tick())",
                                                  "filter(|$p| current_tick() - $v <= 1 && $c)",
                                                  "filter(|$p| $v <= current_tick() % 4)",
                                                  "filter(|$p| $v != current_tick())"})));
}

Stream Builder::first_places(Stream in) {
  const Stream rows = as(in, integer_pair());
  const std::string sort =
      rows.ordered() && dice_.percent(50) ? "sort_by_key(|(a, _)| a)" : "sort()";
  const Stream numbered = then(then(rows, sort, integer_pair(), Order::Total), "enumerate()",
                               tuple({integer(), integer_pair()}), Order::Total);
  const std::string test = dice_.text(
      {"n < 3", "n <= 1", "n == 1", "2 > n && a != 1", "n < 0", "n < 2 || a == 0", "n < b"});
  return keeping(numbered, "filter(|(n, (a, b))| " + test + ")");
}

// Paths, of which only some are asked for.
Stream Builder::restricted_cycle(Stream seed) {
  const Stream all = open_union(as(seed, integer_pair()));
  const Stream paths = unique(all);
  const Stream edges = dice_.percent(20) ? paths : as(pick(), integer_pair());
  const Stream ends = then(paths, "map(|(from, to)| (to, from))", integer_pair(), Order::None);
  Stream longer = stage("join" + lifetimes(2) + "()", {{"[0]", ends.name}, {"[1]", edges.name}},
                        tuple({integer(), integer_pair()}), Order::None);
  longer = then(
      longer,
      "map(|(_, (a, b))| " + dice_.text({"(a, b)", "(a, b)", "(a, (b + 1) % 4)", "(b, a)"}) + ")",
      integer_pair(), Order::None);
  if (dice_.percent(30)) longer = as(cycle_step(longer, {paths}), integer_pair());
  feed(longer, all);
  const Stream asked = dice_.percent(75) ? paths : keeping(paths, "map(|(a, b)| (b, a))");
  if (dice_.percent(30))
    return keeping(asked, dice_.text({"filter(|(a, _)| a % 2 == 1)", "filter(|(a, b)| a <= b)"}));
  const Stream wanted = as(pick(), integer_pair());
  return stage("join" + lifetimes(2) + "()", {{"[0]", asked.name}, {"[1]", wanted.name}},
               tuple({integer(), integer_pair()}), Order::None);
}

// The same steps twice, from the same rolls of the dice.
Stream Builder::twice(Stream in) {
  const std::vector<Weighted> choices = {{1, &Builder::join},          {1, &Builder::cycle},
                                         {1, &Builder::fold},          {1, &Builder::negate},
                                         {1, &Builder::lattice_cycle}, {1, &Builder::impure}};
  while (case_.inputs.size() < 3) pool_.insert(pool_.begin(), source());
  const Dice dice = dice_;
  const std::vector<Stream> pool = pool_;
  const Stream first = step(choices, in);
  dice_ = dice;
  pool_ = pool;
  Stream second = step(choices, in);
  pool_.push_back(first);
  return second;
}

}  // namespace hfc::random
