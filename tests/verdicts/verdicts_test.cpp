// Verdicts that tests/cases does not pin down, and the warnings that come with them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compiler/analysis/checks/check.h"
#include "compiler/analysis/verdicts/properties.h"
#include "compiler/ir/printer.h"
#include "compiler/passes/exact_sums.h"
#include "tests/verdicts/checked.h"

namespace hfc {
namespace {

Program with_inputs(std::string_view body) {
  return typed_program(fmt::format(
      "input xs: (i64, i64); input ys: (i64, i64); #[ordered] input log: (i64, i64);\n"
      "#[ordered] #[at_least_once] input retried: (i64, i64); input table: (i64, i64);\n"
      "input edits: (i64, i64, i64); input frontier: Vec<i64>; output out;\n{}",
      body));
}

std::string_view verdict_for(std::string_view body) {
  const Program program = with_inputs(body);
  const Properties properties(program);
  for (const NodeId id : program.nodes.ids()) {
    if (program.nodes[id].op == Op::DestSink) return verdict_name(properties.verdict(id));
  }
  return "";
}

std::string warnings_for(std::string_view body) {
  const Program program = with_inputs(body);
  Diagnostics diagnostics;
  check_graph(program, diagnostics);
  std::string text;
  for (const Diagnostic& each : diagnostics.all())
    text += fmt::format("{} {}: {}\n", each.range.line, each.kind.name, each.fix);
  return text;
}

TEST(Verdicts, TicksThatEveryRunReaches) {
  EXPECT_EQ(verdict_for("source_iter([1]) -> defer_tick() -> out; xs -> null();"), "deterministic");
  EXPECT_EQ(verdict_for("source_iter([1]) -> defer_tick_lazy() -> out; xs -> null();"),
            "inconsistent");
  EXPECT_EQ(verdict_for("source_batch(table) -> fold(|| 0, |n, _| n + 1) -> out;"),
            "deterministic");
  EXPECT_EQ(verdict_for("source_batch(table) -> fold(|| 0, |n, _| n + 1) -> out; xs -> null();"),
            "inconsistent");
  EXPECT_EQ(verdict_for("source_iter([1]) -> map(|_| current_tick()) -> out; xs -> null();"),
            "deterministic");
  EXPECT_EQ(verdict_for("source_interval(1s) -> out;"), "inconsistent");
  EXPECT_EQ(verdict_for("xs -> inspect(|x| println!(\"{:?} {}\", x, random())) -> out;"),
            "consistent");
}

TEST(Verdicts, SealsMeetOnlyIfTheyWaitForTheSame) {
  const std::string join = "j = join::<'static, 'tick>() -> out; xs -> seal::<'static>() -> [1]j;";
  EXPECT_EQ(verdict_for(join + "xs -> [0]j;"), "consistent");
  EXPECT_EQ(verdict_for(join + "ys -> [0]j;"), "inconsistent");
  EXPECT_EQ(verdict_for(join + "xs -> defer_tick() -> [0]j;"), "inconsistent");
}

TEST(Verdicts, OrderAndRepeats) {
  EXPECT_EQ(verdict_for("retried -> enumerate::<'static>() -> out;"), "inconsistent");
  EXPECT_EQ(verdict_for("retried -> unique::<'static>() -> enumerate::<'static>() -> out;"),
            "consistent");
  EXPECT_EQ(verdict_for("xs -> seal::<'static>() -> sort() -> enumerate() -> out;"), "consistent");
  EXPECT_EQ(
      verdict_for("xs -> seal::<'static>() -> sort_by_key(|(k, _)| k) -> enumerate() -> out;"),
      "inconsistent");
  EXPECT_EQ(verdict_for("log -> sort() -> enumerate::<'static>() -> out;"), "inconsistent");
  EXPECT_EQ(verdict_for("xs -> map(|(k, v)| (k, Some(v))) -> upsert() -> out;"), "inconsistent");
  EXPECT_EQ(
      verdict_for("xs -> tumbling(1s, 0s, |t| Timestamp::from_millis(t), |_| count()) -> out;"),
      "inconsistent");
}

TEST(Verdicts, ChangesKeepTheirSumsOnlyIfLeftAlone) {
  const std::string changes = "xs -> reduce_keyed::<'static>(|a, b| a + b) -> changes() -> ";
  EXPECT_EQ(verdict_for(changes + "map(|((k, v), d)| (k, v, d)) -> out;"), "convergent");
  EXPECT_EQ(verdict_for(changes + "integrate() -> seal() -> out;"), "consistent");
  EXPECT_EQ(verdict_for(changes + "map(|(row, d)| (row, d * d)) -> out;"), "inconsistent");
  EXPECT_EQ(verdict_for(changes + "filter(|(_, d)| d < 0) -> out;"), "inconsistent");
  EXPECT_EQ(
      verdict_for(
          "t = timeline() -> unique() -> changes() -> out; edits -> t; frontier -> [frontier]t;"),
      "consistent");
}

TEST(Verdicts, ChangesWaitForEveryFrontierOfTheirRegion) {
  const std::string region =
      "a = timeline(); edits -> a; frontier -> [frontier]a; b = timeline(); edits -> b; both = "
      "union() -> null();"
      "a -> both; b -> both; a -> changes() -> seal::<'static>() -> out;";
  EXPECT_EQ(verdict_for(region + "frontier -> [frontier]b;"), "consistent");
  EXPECT_EQ(verdict_for(region + "xs -> map(|(t, _)| [t]) -> [frontier]b;"), "inconsistent");
}

TEST(Verdicts, ThresholdsNeedTheWholeValue) {
  const std::string sets = "xs -> map(|(_, v)| SetUnion::of(v)) -> lattice_merge::<'static>() -> ";
  EXPECT_EQ(verdict_for(sets + "filter(|s| s.size().at_least(2)) -> map(|_| 1) -> out;"),
            "consistent");
  EXPECT_EQ(verdict_for(sets + "filter(|s| !s.size().at_least(2)) -> map(|_| 1) -> out;"),
            "convergent");
  EXPECT_EQ(verdict_for(sets + "delta() -> out;"), "consistent");
  EXPECT_EQ(verdict_for(sets + "delta() -> filter(|s| s.size().at_least(2)) -> out;"),
            "inconsistent");
  EXPECT_EQ(verdict_for(sets + "#[assume(monotone)] filter(|s| s.reveal().len() > 1) -> out;"),
            "consistent");
  EXPECT_EQ(verdict_for(sets + "#[assume(monotone)] map(|s| s.reveal().len()) -> out;"),
            "convergent");
}

TEST(Verdicts, CountsAndMaximaAreThresholds) {
  const auto passing = [](std::string_view reduced, std::string_view test) {
    return verdict_for(
        fmt::format("{} -> filter(|(k, n)| {}) -> map(|(k, _)| k) -> out;", reduced, test));
  };
  const std::string_view votes = "retried -> persist() -> unique() -> aggregate_keyed(|_| count())";
  EXPECT_EQ(passing(votes, "n >= 2"), "consistent");
  EXPECT_EQ(passing(votes, "5 < n * 2 && !(n <= k)"), "consistent");
  EXPECT_EQ(passing(votes, "n == 2"), "convergent");
  EXPECT_EQ(passing(votes, "n < 2"), "convergent");
  EXPECT_EQ(passing(votes, "n * k >= 2"), "convergent");
  EXPECT_EQ(passing("retried -> aggregate_keyed::<'static>(|_| count())", "n >= 2"),
            "inconsistent");
  EXPECT_EQ(passing("retried -> aggregate_keyed::<'static>(|v| count_distinct(v))", "n >= 2"),
            "consistent");
  EXPECT_EQ(passing("retried -> fold_keyed::<'static>(|| Set::new(), |s, v| { s.insert(v); })",
                    "n.len() > 1"),
            "consistent");
  EXPECT_EQ(passing("retried -> reduce_keyed::<'static>(|a, b| a.max(b))", "n > 5"), "consistent");
  EXPECT_EQ(passing("retried -> reduce_keyed::<'static>(|a, b| a.min(b))", "n < 5"), "consistent");
  EXPECT_EQ(passing("retried -> reduce_keyed::<'static>(|a, b| a.min(b))", "n > 5"), "convergent");
  EXPECT_EQ(passing("xs -> reduce_keyed::<'static>(|a, b| a + b)", "n > 5"), "convergent");
  EXPECT_EQ(passing("xs -> fold_keyed::<'static>(|| 0, |n, _| n + 1)", "n > 5"), "consistent");
  const std::string add = " -> persist() -> reduce_keyed(|a, b| a + b)";
  EXPECT_EQ(passing("xs -> map(|(k, _)| (k, 1))" + add, "n > 5"), "consistent");
  EXPECT_EQ(passing("xs -> map(|(_, v)| (1, v))" + add, "n > 5"), "convergent");
  EXPECT_EQ(
      passing("xs -> integrate() -> map(|k| (k, 0)) -> aggregate_keyed(|_| count())", "n > 1"),
      "convergent");
}

TEST(Verdicts, PartialResultsMayBePutTogether) {
  const auto both = [](std::string_view per_tick, std::string_view whole) {
    return verdict_for(fmt::format("xs -> {} -> {} -> seal() -> out;", per_tick, whole));
  };
  const std::string_view add = "reduce_keyed::<'static>(|a, b| a + b)";
  EXPECT_EQ(both("aggregate_keyed(|_| count()) -> map(|(k, n)| (k % 2, n))", add), "consistent");
  EXPECT_EQ(both("fold_keyed(|| (0, 0), |(n, m), v| (n + v, m.max(v)))",
                 "aggregate_keyed::<'static>(|(n, m)| sum(n) * max(m))"),
            "consistent");
  EXPECT_EQ(both("fold(|| 0, |n, _| n + 1)", "fold::<'static>(|| 7, |a, n| a - n)"), "consistent");
  EXPECT_EQ(both("fold_keyed(|| 1, |n, v| n + v)", add), "inconsistent");
  EXPECT_EQ(both("reduce_keyed(|a, b| a.max(b))", add), "inconsistent");
  EXPECT_EQ(both("reduce_keyed(|a, b| a + b) -> filter(|(_, n)| n > 0)", add), "inconsistent");
  EXPECT_EQ(both("reduce_keyed(|a, b| a + b) -> map(|(k, n)| (n, k))", add), "inconsistent");
  EXPECT_EQ(both("reduce_keyed(|a, b| a + b) -> unique::<'static>()", add), "inconsistent");
  EXPECT_EQ(both("reduce_keyed(|a, b| a + b)", "aggregate_keyed::<'static>(|_| count())"),
            "inconsistent");
  const std::string_view floats = "map(|(k, v)| (k, v as f64)) -> reduce_keyed(|a, b| a + b)";
  EXPECT_EQ(both(floats, add), "consistent");
  EXPECT_EQ(both(floats, fmt::format("{} -> filter(|(_, x)| x > 1.0)", add)), "inconsistent");
}

TEST(Verdicts, AKeyThatTellsItemsApartFixesTheOrder) {
  const auto ranked = [](std::string_view rows, std::string_view key) {
    return verdict_for(fmt::format(
        "xs -> {} -> seal() -> sort_by_key(|(k, v)| {}) -> enumerate() -> out;", rows, key));
  };
  EXPECT_EQ(ranked("persist()", "(Reverse(v), k)"), "consistent");
  EXPECT_EQ(ranked("persist()", "Reverse((-v, k))"), "consistent");
  EXPECT_EQ(ranked("persist()", "(Reverse(v), k % 2)"), "inconsistent");
  EXPECT_EQ(ranked("reduce_keyed::<'static>(|a, b| a + b)", "(v % 2, k)"), "consistent");
  EXPECT_EQ(ranked("reduce_keyed::<'static>(|a, b| a + b)", "Reverse(v)"), "inconsistent");
}

TEST(ExactSums, AreMadeOnlyWhereTheLastBitMatters) {
  const auto rounding = [](std::string_view source, std::string_view steps) -> std::string {
    Program program =
        with_inputs(fmt::format("{} -> map(|(k, v)| (k, v as f64)) -> {} -> out;", source, steps));
    const size_t written = program.nodes.size();
    make_sums_exact(program);
    if (program.nodes.size() > written) return "sorted";
    return print_ir(program).find("exact ") == std::string::npos ? "plain" : "exact";
  };
  const std::string sum = "reduce_keyed::<'static>(|a, b| a + b) -> ";
  for (const char* use : {"filter(|(_, x)| x > 0.6)", "map(|(_, x)| (x * 100.0) as i64)",
                          "map(|(k, x)| (x, k)) -> aggregate_keyed(|_| count())",
                          "sort_by_key(|(_, x)| Reverse(x))", "map(|(_, x)| x) -> unique()",
                          "map(|(k, x)| (x, k)) -> sort()", "map(|(_, x)| x.to_string())"})
    EXPECT_EQ(rounding("xs", sum + use), "exact") << use;
  for (const char* use :
       {"unpersist()", "changes()", "seal() -> sort()", "filter(|(k, _)| k > 0)",
        "map(|(k, x)| (k, x.sqrt() / 2.0)) -> unique()", "aggregate(|(_, x)| max(x))"})
    EXPECT_EQ(rounding("xs", sum + use), "plain") << use;
  EXPECT_EQ(rounding("log", sum + "filter(|(_, x)| x > 0.6)"), "plain");
  EXPECT_EQ(rounding("xs", "aggregate_keyed::<'static>(|x| (sum(x), count() > 1))"), "plain");
  EXPECT_EQ(rounding("xs", "aggregate_keyed::<'static>(|x| stddev(x) > 1.0)"), "exact");
  EXPECT_EQ(rounding("xs", "reduce_keyed::<'static>(|a, b| a * b) -> filter(|(_, x)| x > 0.6)"),
            "sorted");
}

TEST(Verdicts, AWindowClosesForAllKeysAtOnce) {
  const auto grouped = [](std::string_view window, std::string_view key) {
    return verdict_for(
        fmt::format("log -> {}(1s, 0s, |t| Timestamp::from_millis(t), |_| count())"
                    " -> map(|(k, start, n)| ({}, n)) -> reduce_keyed(|a, b| a + b) -> out;",
                    window, key));
  };
  EXPECT_EQ(grouped("tumbling", "(k % 2, start)"), "consistent");
  EXPECT_EQ(grouped("tumbling", "k"), "inconsistent");
  EXPECT_EQ(grouped("tumbling", "bar(start, 1m)"), "inconsistent");
  EXPECT_EQ(grouped("sessions", "start"), "inconsistent");
}

TEST(Verdicts, WhatTimingChangedMayBeThrownAway) {
  const std::string sums = "xs -> reduce_keyed(|a, b| a + b) -> ";
  EXPECT_EQ(verdict_for(sums + "map(|(k, _)| k) -> out;"), "consistent");
  EXPECT_EQ(verdict_for(sums + "filter(|(_, n)| n > 1) -> map(|(k, _)| k) -> out;"),
            "inconsistent");
}

TEST(Verdicts, PersistMayBeSpelledOut) {
  EXPECT_EQ(verdict_for("all = union(); all -> out; xs -> all; all -> defer_tick_lazy() -> all;"),
            "consistent");
  EXPECT_EQ(verdict_for("all = union(); all -> out; xs -> all; all -> map(|(k, v)| (v, k)) -> "
                        "defer_tick_lazy() -> all;"),
            "inconsistent");
}

TEST(Warnings, AnExcuseCoversOneCause) {
  const std::string race = "xs -> [0]j; ys -> [1]j; j = #[allow(inconsistent)] join_multiset();\n";
  EXPECT_EQ(verdict_for(race + "j -> out;"), "inconsistent");
  EXPECT_EQ(warnings_for(race + "j -> out;"), "");
  EXPECT_EQ(warnings_for(race + "j -> fold::<'static>(|| 0, |n, _| n + 1) -> out;"), "");
  EXPECT_TRUE(
      warnings_for(race + "j -> fold(|| 0, |n, _| n + 1) -> out;").starts_with("5 inconsistent"));
}

TEST(Warnings, OfItemsThatAreNeverTakenBack) {
  const auto warns = [](std::string_view state) {
    const std::string text = warnings_for(fmt::format("{} -> unpersist() -> out;", state));
    return text.find("never_taken_back:") != std::string::npos;
  };
  const std::string sums = "xs -> reduce_keyed::<'static>(|a, b| a + b)";
  EXPECT_TRUE(warns("xs -> [pos]d; ys -> [neg]d; d = difference::<'static>()"));
  EXPECT_TRUE(warns("xs -> integrate()"));
  EXPECT_TRUE(warns(sums + " -> filter(|(_, n)| n > 5)"));
  EXPECT_TRUE(warns(sums + " -> map(|(_, n)| n)"));
  EXPECT_FALSE(warns(sums));
  EXPECT_FALSE(warns(sums + " -> map(|(k, n)| format!(\"{k}: {n}\"))"));
  EXPECT_FALSE(warns("xs -> aggregate_keyed::<'static>(|_| count()) -> filter(|(_, n)| n > 5)"));
  EXPECT_FALSE(warns("xs -> integrate() -> fold(|| 0, |n, _| n + 1) -> map(|n| n * 2)"));
  EXPECT_FALSE(warns("log -> map(|(k, v)| (k, Some(v))) -> upsert()"));
  EXPECT_FALSE(warns("xs -> [pos]d; source_batch(ys) -> [neg]d; d = difference::<'static>()"));
}

TEST(Warnings, OfferNoFixThatWasNotMeant) {
  const auto never_offers = [](std::string_view body, std::string_view fix) {
    const std::string text = warnings_for(body);
    EXPECT_NE(text, "") << body;
    EXPECT_EQ(text.find(fix), std::string::npos) << text;
  };
  never_offers(
      "xs -> [0]a; ys -> [1]a; a = join_multiset::<'static>() -> [0]b; log -> [1]b;"
      "b = join::<'static>() -> fold(|| 0, |n, _| n + 1) -> out;",
      "_multiset()");
  never_offers("xs -> seal::<'static>() -> sort_by_key(|(_, v)| -v) -> enumerate() -> out;",
               "before enumerate");
  never_offers("xs -> map(|(k, v)| (k, Some(v))) -> upsert() -> out;", "sort()");
  never_offers("retried -> map(|(_, v)| v) -> fold::<'static>(|| 0, |n, v| n + v) -> out;",
               "before fold");
  never_offers(
      "output requests; xs -> requests; xs -> [0]j; ys -> [1]j; j = join() -> "
      "enumerate::<'static>() -> out;",
      "source_batch(ys)");
}

TEST(Warnings, OfferFixesThatWork) {
  const auto offers = [](std::string_view body, std::string_view fix) {
    const std::string text = warnings_for(body);
    EXPECT_NE(text.find(fix), std::string::npos) << text;
  };
  offers("j = join() -> out; xs -> [0]j; ys -> [1]j;", "join::<'static, 'static>");
  offers("j = join::<'tick, 'static>() -> out; xs -> [0]j; table -> [1]j;", "source_batch(table)");
  offers("xs -> enumerate::<'static>() -> out;", "declare input `xs` #[ordered]");
  offers("xs -> reduce::<'static>(|a, b| a.max(b)) -> persist() -> out;",
         "add seal() before persist()");
  offers("retried -> fold::<'static>(|| 0, |n, _| n + 1) -> out;",
         "add unique::<'static>() after input `retried`");
  offers("xs -> persist() -> fold::<'static>(|| 0, |n, _| n + 1) -> out;", "write fold::<'tick>");
}

}  // namespace
}  // namespace hfc
