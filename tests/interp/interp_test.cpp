// What tests/cases cannot show of the interpreter: its limits, its warnings and its checkpoints.
#include "compiler/interp/interp.h"

#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <sstream>

#include "compiler/interp/encoding.h"
#include "compiler/interp/script.h"
#include "compiler/sema/sema.h"
#include "tests/fuzz/stores.h"
#include "tests/random/generator/generate.h"

namespace hfc::interp {
namespace {

Program program_of(const std::string& source) {
  Diagnostics diagnostics;
  Program program = build_program({"test.hf", source}, {HF_SOURCE_DIR "/stdlib"}, diagnostics);
  if (diagnostics.has_errors())
    throw std::runtime_error(render(diagnostics, program.sources, false));
  return program;
}

Trace trace_of(const std::string& source, size_t max_items = kMaxInterpretedItems) {
  const Program program = program_of("output out;\n" + source);
  return run_script(program, interpret(program, max_items), {});
}

void expect_mention(const std::string& text, const std::string& part) {
  EXPECT_NE(text.find(part), std::string::npos) << text;
}

TEST(Interpreter, RecursesDeeplyAndThenRefuses) {
  const std::string depth = "fn depth(n: i64) -> i64 { if n == 0 { 0 } else { 1 + depth(n - 1) } }";
  EXPECT_EQ(trace_of(depth + "source_iter([depth(9000)]) -> out;").ticks.at(0)[0],
            Items{Value::integer(9000)});
  expect_mention(trace_of(depth + "source_iter([depth(-1)]) -> out;").error.value_or(""), "deep");
}

TEST(Interpreter, RefusesExternFunctions) {
  const Trace trace = trace_of(R"(extern "f.h" { fn f(x: i64) -> i64; }
                                  source_iter([1]) -> map(|x| f(x)) -> out;)");
  expect_mention(trace.error.value_or(""), "cannot call the extern function `f`");
}

TEST(Interpreter, RefusesToSpellOutAVastCount) {
  const std::string source = "source_iter([('a', 11)]) -> integrate() -> out;";
  EXPECT_EQ(trace_of(source, 11).ticks.at(0)[0].size(), 11U);
  expect_mention(trace_of(source, 10).error.value_or(""), "at most 10 items");
}

TEST(Interpreter, StopsACycleThatNeverSettles) {
  const Trace trace = trace_of(
      "source_iter([Max::new(0)]) -> n; n = union() -> lattice_merge(); n -> map(|m| m + 1) -> n;"
      "n -> out;");
  expect_mention(trace.error.value_or(""), "has not settled after 1000 rounds");
}

TEST(Interpreter, InspectSeesOnlyWhatACycleSettlesOn) {
  const Trace trace = trace_of(R"(
      source_iter([Max::new(0)]) -> n;
      n = union() -> lattice_merge() -> inspect(|m| println!("{}", m.reveal()));
      n -> filter(|m| m.at_least(0)) -> map(|_| Max::new(7)) -> n;
      n -> out;)");
  EXPECT_EQ(trace.prints.at(0), std::vector<std::string>{"7"});
}

TEST(Interpreter, WarnsOnceOfNegativeCountsAndOfLateRows) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"source_iter([('a', -1), ('b', -2)]) -> integrate() -> out;", "\"a\""},
      {"source_iter([('a', 2, 1), ('a', 1, -1)]) -> timeline() -> changes() -> out;", "\"a\""},
      {"source_iter([9, 1, 2]) -> map(|t| (0, Timestamp::from_millis(t)))"
       "-> tumbling(3ms, 0s, |t| t, |_| count()) -> out;",
       "2 late rows"}};
  for (const auto& [source, example] : cases) {
    const Trace trace = trace_of(source);
    ASSERT_EQ(trace.warnings.size(), 1U) << source;
    expect_mention(trace.warnings[0], example);
  }
}

TEST(Interpreter, DecodesWhatItEncodes) {
  const Program program = program_of(R"(
      enum E { A, B(i8, u64) }
      output out;
      source_iter([(E::B(-128, 18446744073709551615), 'é', -1.5, -2s, Some("s"), UnionFind::of(2, 1),
                    MapUnion::of(true, Min::new(7u16)))]) -> out;)");
  const Value value = run_script(program, interpret(program), {}).ticks.at(0)[0].at(0);
  EXPECT_EQ(to_json(program.types, program.outputs[0].type, value),
            R"([{"B":[-128,18446744073709551615]},"é",-1.5,"-2s","s",[[1,1],[2,1]],[[true,7]]])");
}

TEST(Interpreter, GoesOnFromACheckpointAsIfItHadNotStopped) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const auto profile = static_cast<random::Profile>(seed % random::kProfileNames.size());
    random::Case test = random::generate(seed, {profile});
    const Program program = program_of(source_of(test));
    const hf::Definition definition = interpret(program, 200);
    const Trace undisturbed = run_script(program, definition, test.script);
    test.script.restarts = true;
    EXPECT_TRUE(run_script(program, definition, test.script).ticks == undisturbed.ticks)
        << source_of(test);
  }
}

TEST(Interpreter, BearsForgedCheckpoints) {
  std::ostringstream source;
  source << std::ifstream(HF_SOURCE_DIR "/tests/fuzz/stores.hf").rdbuf();
  const Program program = program_of(source.str());
  const hf::Definition definition = interpret(program, 5000);
  hf::testing::StoresTally tally;
  for (unsigned seed = 0; seed < (std::getenv("HF_SLOW") ? 40 : 1); ++seed)
    ASSERT_EQ(
        hf::testing::check_stores(definition, nullptr, hf::testing::random_bytes(seed), 12, tally),
        "");
  EXPECT_GT(tally.finished, 0U);
}

TEST(Interpreter, KnowsAProgramWhoseLinesHaveMoved) {
  std::vector<std::string> lines = {"input xs: i64;",
                                    "output a;",
                                    "output b;",
                                    "const K = 2;",
                                    "param P: i64 = 3;",
                                    "fn f(x: i64) -> i64 { x + K }",
                                    "xs -> map(f) -> n;",
                                    "n = union() -> unique();",
                                    "n -> filter(|x| x < P) -> map(|x| x + 1) -> n;",
                                    "n -> a;",
                                    "xs -> map(|x| (x, x * P)) -> persist() -> b;"};
  const auto identity = [&] {
    std::string source;
    for (const std::string& line : lines) source += line + "\n";
    return interpret(program_of(source)).identity;
  };
  const std::string first = identity();
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::ranges::shuffle(lines, random);
    ASSERT_EQ(identity(), first);
  }
  *std::ranges::find(lines, "const K = 2;") = "const K = 3;";
  EXPECT_NE(identity(), first);
}

}  // namespace
}  // namespace hfc::interp
