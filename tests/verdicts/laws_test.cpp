// What is proved of closures, each beside a near miss; and folds as aggregates.
#include "compiler/analysis/laws.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <limits>

#include "compiler/interp/interp.h"
#include "compiler/ir/verifier.h"
#include "compiler/passes/folds_to_aggregates.h"
#include "compiler/simulate/invent.h"
#include "compiler/simulate/observer.h"
#include "tests/verdicts/checked.h"

namespace hfc {
namespace {

using interp::Value;

Program one_operator(std::string_view type, std::string_view op) {
  return typed_program(fmt::format(
      "struct Stats {{ n: i64, top: i64 }}\n"
      "enum Move {{ Up(i64), Down(i64), Stay }}\n"
      "fn plus(a: i64, b: i64) -> i64 {{ a + b }}\n"
      "fn triangle(n: i64) -> i64 {{ let mut t = 0; for i in 0..n % 5 {{ t += i; }} t }}\n"
      "input xs: {};\noutput out;\nxs -> {} -> out;\n",
      type, op));
}

interp::Trace run_on(const Program& program, const interp::Items& items) {
  return interp::run_script(program, interpret(program), {.ticks = {{items}}});
}

enum Proof { kNothing, kCommutes, kIdempotent };
struct Step {
  std::string_view type, op;
  Proof proof;
  bool becomes_aggregate;
};

// clang-format off
const std::vector<Step> kSteps = {
    {"i64", "fold(|| 0, |a, x| a + x)", kCommutes, true},
    {"i64", "fold(|| 7, |a, x| x * 2 + a - 1)", kCommutes, true},
    {"i64", "fold(|| 0, |a, x| x - a)", kNothing, false},
    {"i64", "fold(|| 0, |a, x| a * 2 + x)", kNothing, false},
    {"i64", "fold(|| 0, |a, x| a + a + x)", kNothing, false},
    {"i64", "fold(|| 1, |a, x| a * x)", kCommutes, false},
    {"i64", "fold(|| 0, |a, x| if x > 1 { a + x } else { a * x })", kNothing, false},
    {"i64", "fold(|| 0, |a, x| plus(a, triangle(x)))", kCommutes, true},
    {"i64", "fold(|| 0, |a, x| { if x == 0 { return a; } a + 12 / x })", kCommutes, true},
    {"i64", "fold(|| 0, |a, x| if a > 3 { a } else { a + x })", kNothing, false},
    {"i64", "fold(|| 0, |a, x| { for i in 0..2 { *a = *a * x + i; } })", kNothing, false},
    {"u8", "fold(|| 200 as u8, |a, x| a - x % 3)", kCommutes, true},
    {"u64", "fold(|| 9000000000 as u64, |a, x| a - x)", kCommutes, true},
    {"f64", "fold(|| 0.5, |a, x| a - x)", kCommutes, true},
    {"String", "fold(|| \"\", |a, x| a + x)", kNothing, false},
    {"Move", "fold(|| 0, |a, m| match m { Move::Up(n) => a + n, Move::Down(n) if n > 0 => a - n, _ => a })", kCommutes, true},
    {"Vec<i64>", "fold(|| 0, |a, v| a + v.filter(|x| x > 0).len())", kCommutes, true},
    {"i64", "fold(|| Stats { n: 0, top: 2 }, |s, x| { s.n += 1; if x > s.top { s.top = x; } })", kCommutes, true},
    {"i64", "fold(|| Stats { n: 0, top: 2 }, |s, x| { s.n += 1; if x > s.top { s.top = s.n; } })", kNothing, false},
    {"i64", "fold(|| (0, 0, 0), |(n, s, _), x| (n + 1, s + x, (s + x) / (n + 1)))", kCommutes, false},
    {"i64", "fold(|| (0, 0), |(n, _), x| (n + 1, x))", kNothing, false},
    {"i64", "fold(|| 3, |a, x| if x % 2 == 0 && x < a { x } else { a })", kIdempotent, true},
    {"Option<i64>", "fold(|| Some(1), |a, x| a.min(x))", kIdempotent, true},
    {"i64", "fold(|| None, |a, x| match a { None => Some(x), Some(m) => Some(x.max(m)) })", kIdempotent, false},
    {"i64", "fold(|| None, |a, x| match a { None => Some(0), Some(m) => Some(x.max(m)) })", kNothing, false},
    {"i64", "fold(|| None, |a, x| Some(a.map_or(x, |n| n + x)))", kCommutes, false},
    {"i64", "fold(|| None, |a, x| Some(a.map_or(1, |n| n + x)))", kNothing, false},
    {"i64", "fold(|| None, |a, x| Some(x.min(a.unwrap_or(x))))", kIdempotent, false},
    {"i64", "fold(|| None, |a, x| Some(a.unwrap_or(x + 1).max(x)))", kNothing, false},
    {"i64", "fold(|| Set::new(), |s, x| { if !s.contains(x) { s.insert(x); } })", kIdempotent, false},
    {"i64", "fold(|| Set::new(), |s, x| { if !s.contains(x + 1) { s.insert(x); } })", kNothing, false},
    {"i64", "fold(|| (false, true), |(any, all), x| (any || x > 2, all && x % 2 == 0))", kIdempotent, true},
    {"i64", "fold(|| false, |seen, x| { if x == 1 { *seen = true; } })", kIdempotent, true},
    {"i64", "fold(|| true, |a, x| a || 1 / x > 0)", kIdempotent, false},
    {"i64", "fold(|| false, |a, x| x == 1)", kNothing, false},
    {"i64", "fold(|| Set::new(), |s, x| { s.insert(x); s })", kIdempotent, false},
    {"i64", "fold(|| Set::new(), |s, x| { if x > 0 { s.insert(x); } else { s.remove(1); } })", kNothing, false},
    {"i64", "fold(|| Vec::new(), |v, x| { v.push(x); })", kNothing, false},
    {"i64", "fold(|| Vec::new(), |v, x| { v.push(x); v.sort(); })", kCommutes, false},
    {"i64", "fold(|| Map::new(), |m, x| { m.insert(x, m.get(x).unwrap_or(0) + 1); })", kCommutes, false},
    {"i64", "fold(|| Map::new(), |m, x| { m.insert(x % 2, x); })", kNothing, false},
    {"i64", "fold(|| Map::new(), |m, x| { *m.entry(x % 2).or_insert(0) += x; })", kCommutes, false},
    {"i64", "fold(|| Map::new(), |m, x| { *m.entry(x % 2).or_insert(x) += 1; })", kNothing, false},
    {"Vec<i64>", "fold(|| Set::new(), |s, v| { for x in v { s.insert(x); } })", kIdempotent, false},
    {"Vec<i64>", "fold(|| Stats { n: 0, top: 0 }, |s, v| { for x in v { s.n += 1; s.top = s.top.max(x); } })", kCommutes, false},
    {"Vec<i64>", "fold(|| Stats { n: 0, top: 0 }, |s, v| { for x in v { s.n += x; s.top = s.top.max(s.n); } })", kNothing, false},
    {"Vec<i64>", "fold(|| 0, |n, v| { for _ in v { *n += 1; } })", kCommutes, false},
    {"i64", "fold(|| 0, |n, x| { for _ in 0..n % 3 + 1 { *n += x; } })", kNothing, false},
    {"i64", "fold(|| [0, 0], |v, x| { v[x.abs() % 2] += x; })", kCommutes, false},
    {"(i64, i64)", "fold_keyed(|| (1, 4), |(n, low), x| (n + x, low.min(x)))", kCommutes, true},
    {"(i64, Option<i64>)", "reduce_keyed(|a, b| a.min(b))", kIdempotent, true},
    {"(i64, i64)", "reduce(|a, b| (a.0 + b.0, b.1.max(a.1)))", kCommutes, true},
    {"(i64, i64)", "reduce(|a, b| (a.0 + b.1, a.1 + b.0))", kNothing, false},
    {"(i64, i64)", "reduce(|a, b| if b < a { b } else { a })", kIdempotent, true},
    {"(i64, i64)", "reduce(|a, b| if b.0 < a.0 { b } else { a })", kNothing, false},
    {"i64", "reduce(|a, b| a - b)", kNothing, false},
    {"i64", "reduce(|a, _| a)", kNothing, false},
    {"(i64, (Max<i64>, Min<Option<i64>>))", "lattice_merge_keyed()", kIdempotent, true},
    {"SetUnion<i64>", "lattice_merge()", kIdempotent, false},
    {"i64", "aggregate(|x| max(x) + count_distinct(x))", kIdempotent, false},
    {"i64", "aggregate(|x| max(x) + count())", kCommutes, false},
    {"i64", "aggregate(|x| max(x) + first(x))", kNothing, false},
};
// clang-format on

TEST(Laws, AreProvedFromTheBody) {
  for (const Step& step : kSteps) {
    const Program program = one_operator(step.type, step.op);
    const Laws laws = proved_laws(program, program.nodes[last_operator(program)]);
    EXPECT_EQ(laws.commutative, step.proof != kNothing) << step.op;
    EXPECT_EQ(laws.idempotent, step.proof == kIdempotent) << step.op;
  }
}

TEST(FoldToAggregate, GivesWhatTheFoldGives) {
  for (const Step& step : kSteps) {
    const Program fold = one_operator(step.type, step.op);
    Program aggregate = fold;
    ASSERT_EQ(fold_to_aggregate(aggregate, last_operator(fold)), step.becomes_aggregate) << step.op;
    if (!step.becomes_aggregate) continue;
    Diagnostics faults;
    verify(aggregate, faults);
    EXPECT_FALSE(faults.has_errors()) << step.op << render(faults, aggregate.sources, false);
    simulation::Dice dice(1);
    simulation::Inventor inventor(fold, dice);
    for (int i = 0; i < 40; ++i) {
      const interp::Items items = inventor.workload()[0];
      const interp::Trace expected = run_on(fold, items);
      if (!expected.error) {
        EXPECT_TRUE(run_on(aggregate, items).ticks == expected.ticks) << step.op;
      }
    }
  }
}

TEST(FoldToAggregate, AddsNoOverflow) {
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  const Program fold = one_operator("i64", "fold(|| 9223372036854775807, |a, x| a - x)");
  Program aggregate = fold;
  ASSERT_TRUE(fold_to_aggregate(aggregate, last_operator(fold)));
  const interp::Trace trace =
      run_on(aggregate, {Value::integer(kMost), Value::integer(kMost), Value::integer(1)});
  ASSERT_FALSE(trace.error) << *trace.error;
  EXPECT_TRUE(trace.ticks[0][0] == interp::Items{Value::integer(-kMost - 1)});
}

TEST(Laws, MorphismsDistributeOverMerge) {
  const auto morphism = [](std::string_view op) {
    const Program program = one_operator("(i64, (SetUnion<i64>, Min<i64>))", op);
    return is_morphism(program, program.nodes[last_operator(program)]);
  };
  EXPECT_TRUE(morphism("map(|(k, (_, m))| (k % 2, m + k))"));
  EXPECT_TRUE(morphism("map(|(k, (s, _))| MapUnion::of(k, s.merge(SetUnion::of(k))))"));
  EXPECT_TRUE(morphism("filter_map(|(k, (s, _))| if k > 0 { Some((k, s)) } else { None })"));
  EXPECT_TRUE(morphism("flat_map(|(k, (s, _))| [1, 2].map(|n| (k + n, s)))"));
  EXPECT_FALSE(morphism("map(|(k, (s, _))| (k, s.size()))"));
  EXPECT_FALSE(morphism("map(|(k, (_, m))| (k, Min::new(-m.reveal())))"));
  EXPECT_FALSE(morphism("map(|(k, (s, _))| (k, [s]))"));
  EXPECT_FALSE(morphism("map(|(_, (s, m))| MapUnion::of(m, s))"));
  EXPECT_FALSE(morphism("filter(|(_, (s, _))| s.contains(1))"));
  EXPECT_FALSE(morphism("assert(|(_, (s, _))| s.contains(1))"));
}

}  // namespace
}  // namespace hfc
