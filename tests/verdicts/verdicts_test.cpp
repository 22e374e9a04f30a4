// Verdicts that tests/cases does not pin down, and the warnings that come with them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compiler/analysis/checks/check.h"
#include "compiler/analysis/verdicts/properties.h"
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
         "add unique::<'static>() before fold()");
  offers("xs -> persist() -> fold::<'static>(|| 0, |n, _| n + 1) -> out;",
         "add unpersist() before fold()");
}

}  // namespace
}  // namespace hfc
