// Each rewrite beside a near miss that it must leave alone. tests/random checks what they mean.
#include <gtest/gtest.h>

#include <set>

#include "compiler/passes/pipeline.h"
#include "compiler/sema/sema.h"

namespace hfc {
namespace {

constexpr std::string_view kStreams = R"(
  input xs: i64; input ys: i64; input ps: (i64, i64); input qs: (i64, i64); output out;
)";

std::string_view word_for(const Node& node) {
  if (!node.join) return info(node.op).name;
  return negates(node) ? "anti_join" : is_lookup_join(node) ? "join" : "multi_join";
}

Program optimized_program(std::string_view body) {
  Diagnostics diagnostics;
  Program program =
      build_program({"test.hf", std::string(kStreams) + std::string(body)}, {}, diagnostics);
  if (diagnostics.has_errors()) throw std::logic_error(render(diagnostics, program.sources, false));
  for (const Pass& pass : pipeline(true)) pass.run(program);
  return program;
}

// The operators that remain, sorted, apart from sources of inputs and the sink. A port that keeps
// more than a tick shows as 's or 'l, and a replay or recomputation that explain lists as !.
std::string optimized(std::string_view body) {
  const Program program = optimized_program(body);
  std::multiset<std::string> words;
  for (const Node& node : program.nodes) {
    if (node.op == Op::SourceStream || node.op == Op::DestSink) continue;
    std::string word(word_for(node));
    for (const Input& input : node.inputs) {
      if (input.lifetime != Lifetime::Tick)
        word += input.lifetime == Lifetime::Static ? "'s" : "'l";
    }
    if (!node.outputs.empty() && node.outputs[0].delivery == Delivery::Growth) word += "^";
    words.insert(node.reason.empty() ? word : word + "!");
  }
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

TEST(Deliver, PersistCancelsUnpersist) {
  EXPECT_EQ(optimized("xs -> persist() -> unpersist() -> out;"), "");
  EXPECT_EQ(optimized("xs -> unpersist() -> out;"), "diff unpersist");
  EXPECT_EQ(optimized("xs -> persist() -> persist() -> unpersist() -> out;"), "persist replay's!");
}

TEST(Deliver, PersistBecomesALifetime) {
  EXPECT_EQ(
      optimized(
          "ps -> persist() -> [0]j; qs -> persist() -> [1]j; j = join() -> unpersist() -> out;"),
      "added join's's");
  EXPECT_EQ(optimized("ps -> [0]j; qs -> persist() -> [1]j; j = join_multiset() -> out;"),
            "join's");
  EXPECT_EQ(optimized("ps -> [0]j; qs -> [1]j; j = join::<'static>() -> out;"),
            "join's's replay's!");
}

TEST(Deliver, AnImpureClosureSeesEveryItem) {
  EXPECT_EQ(optimized("xs -> persist() -> map(|x| x + 1) -> unpersist() -> out;"),
            "added map persist");
  EXPECT_EQ(optimized("xs -> persist() -> map(|x| x + current_tick()) -> unpersist() -> out;"),
            "diff map persist replay's! unpersist");
}

TEST(Deliver, KeepsAnOrderThatIsObserved) {
  const std::string rest = "xs -> [pos]d; ys -> [neg]d; d = difference::<'static>() -> ";
  EXPECT_EQ(optimized(rest + "unpersist() -> out;"),
            "anti_join'l'l persist persist unpersist weigh weigh");
  EXPECT_EQ(optimized(rest + "fold(|| 0, |a, x| a * 2 + x) -> out;"),
            "anti_join's fold persist replay's!");
}

TEST(Deliver, ChainsAddedItemsOnlyIfOrderIsNotObserved) {
  const std::string rest = "xs -> [0]c; ys -> [1]c; c = chain::<'static>() -> ";
  EXPECT_EQ(optimized(rest + "unpersist() -> out;"), "added persist persist union");
  EXPECT_EQ(optimized(rest + "out;"), "chain persist persist replay's! replay's!");
}

TEST(Deliver, StoresOnlyWhatIsNewWhereOnlyTheSetMatters) {
  EXPECT_EQ(optimized("xs -> persist() -> unique::<'static>() -> out;"), "unique's");
  EXPECT_EQ(optimized("xs -> persist() -> enumerate::<'static>() -> out;"),
            "enumerate's persist replay's!");
}

TEST(Deliver, SubtractsOnlyFromAFoldThatItUnderstands) {
  EXPECT_EQ(optimized("ps -> integrate() -> fold(|| 0, |a, x| a + x) -> changes() -> out;"),
            "aggregate'l changes integrate'l");
  EXPECT_EQ(optimized("ps -> integrate() -> fold(|| 1, |a, x| a * x) -> changes() -> out;"),
            "changes fold'l! integrate'l");
}

TEST(Deliver, PassesGrowthOnlyThroughMorphisms) {
  const std::string sets = "xs -> map(|x| SetUnion::of(x)) -> lattice_merge::<'static>() -> ";
  EXPECT_EQ(optimized(sets + "delta() -> out;"), "added delta lattice_merge's^ map");
  EXPECT_EQ(optimized(sets + "map(|s| s.size()) -> delta() -> out;"),
            "delta lattice_merge's map map unpersist");
}

TEST(Deliver, RanksACycleOnlyIfItMustDelete) {
  const std::string cycle = R"(
    repeat_iter([0]) -> seen; seen = union() -> unique(); seen -> map(|n| (n, ())) -> [0]step;
    step = join() -> map(|(_, (_, to))| to) -> seen; seen -> unpersist() -> out;)";
  EXPECT_EQ(optimized(cycle + "ps -> persist() -> [1]step;"),
            "added join's's project repeat_iter union unique's");
  EXPECT_EQ(optimized(cycle + "ps -> map(|p| (p, 1)) -> integrate() -> [1]step;"),
            "enter integrate join'l'l leave map project repeat_iter union unique'l "
            "unpersist weigh");
}

TEST(OpenLatticeCycles, ReadersOutsideGetASettledMerge) {
  EXPECT_EQ(optimized(R"(xs -> map(|x| Max::new(x)) -> best; best = union() -> lattice_merge();
                         best -> best; best -> out;)"),
            "grow lattice_merge map union");
  EXPECT_EQ(optimized("xs -> map(|x| Max::new(x)) -> lattice_merge() -> out;"),
            "lattice_merge map");
}

TEST(HoistSeals, SortsOnceUnlessAnotherReaderWantsEveryTick) {
  EXPECT_EQ(optimized("xs -> persist() -> sort() -> seal() -> out;"), "persist seal's sort");
  EXPECT_EQ(optimized("s = xs -> persist() -> sort(); s -> seal() -> out; s -> for_each(|x| x);"),
            "for_each persist replay's! seal sort");
  EXPECT_EQ(
      optimized("xs -> persist() -> sort() -> inspect(|x| println!(\"{}\", x)) -> seal() -> out;"),
      "inspect persist replay's! seal sort");
}

TEST(DropUniques, NeedsAnInjectiveMap) {
  EXPECT_EQ(optimized("ps -> unique() -> map(|(a, b)| (b, a)) -> unique() -> out;"),
            "project unique");
  EXPECT_EQ(optimized("ps -> unique() -> map(|(a, _)| (a, a)) -> unique() -> out;"),
            "project unique unique");
}

TEST(DropUniques, MemoryGoesOnlyIfNothingEverRepeats) {
  EXPECT_EQ(optimized("xs -> unique::<'static>() -> unique::<'static>() -> out;"), "unique's");
  EXPECT_EQ(optimized("xs -> unique() -> unique::<'static>() -> out;"), "unique unique's");
}

// Paths of two edges, re-keyed by `between`, joined with `third`, and then passed through `after`.
std::string chain(const std::string& between, const std::string& third,
                  const std::string& after = "out") {
  return optimized("ps -> [0]a; qs -> [1]a; a = join() -> " + between + " -> [0]b; " + third +
                   " -> [1]b; b = join() -> " + after + ";");
}

bool has(const std::string& operators, std::string_view name) {
  return (" " + operators).find(" " + std::string(name)) != std::string::npos;
}

const std::string kByBothEnds = "map(|(b, (a, c))| ((c, a), b))";
const std::string kByOneEnd = "map(|(b, (a, c))| (c, (a, b)))";
const std::string kBareKeys = "ps -> map(|p| (p, ()))";

TEST(FuseJoins, NeedsAKeyFromTwoRelations) {
  EXPECT_EQ(chain(kByBothEnds, kBareKeys), "multi_join project unique");
  EXPECT_FALSE(has(chain(kByOneEnd, "ps"), "multi_join"));
  EXPECT_FALSE(has(chain("map(|(b, (a, c))| ((c, b), a))", kBareKeys), "multi_join"));
}

TEST(FuseJoins, TakesAnEqualityFromALaterFilter) {
  EXPECT_TRUE(
      has(chain(kByOneEnd, "ps", "filter(|(_, ((a, _), d))| a == d) -> out"), "multi_join"));
  EXPECT_FALSE(
      has(chain(kByOneEnd, "ps", "filter(|(_, ((a, _), d))| a < d) -> out"), "multi_join"));
  EXPECT_FALSE(has(
      chain(kByOneEnd, "ps", "tee(); b -> filter(|(_, ((a, _), d))| a == d) -> out; b -> null()"),
      "multi_join"));
}

TEST(FuseJoins, NeedsPairsThatNothingElseSees) {
  EXPECT_FALSE(has(chain("tee(); a -> null(); a -> " + kByBothEnds, kBareKeys), "multi_join"));
  EXPECT_FALSE(has(chain("filter(|_| random() < 2.0) -> " + kByBothEnds, kBareKeys), "multi_join"));
  EXPECT_FALSE(has(chain("assert(|(b, _)| b > 0) -> " + kByBothEnds, kBareKeys), "multi_join"));
}

TEST(FuseJoins, ComputesAKeyEarlyOnlyIfThatCannotFail) {
  const auto keyed_by = [](const std::string& key) {
    return optimized("ps -> [0]a; qs -> [1]a; a = join_multiset() -> map(|(b, (a, c))| (" + key +
                     ", b)) -> [0]b; " + kBareKeys + " -> [1]b; b = join_multiset() -> out;");
  };
  EXPECT_TRUE(has(keyed_by("(c % 8, a)"), "multi_join"));
  EXPECT_FALSE(has(keyed_by("(8 / c, a)"), "multi_join"));
}

TEST(FuseJoins, MovesAUniqueOnlyPastBareKeys) {
  const std::string drops_middle = "map(|(_, (a, c))| ((c, a), ()))";
  EXPECT_TRUE(has(chain(drops_middle, kBareKeys), "multi_join"));
  EXPECT_FALSE(has(chain(drops_middle, "ps -> map(|p| (p, p.0))"), "multi_join"));
}

TEST(FuseJoins, StaysIncremental) {
  EXPECT_EQ(
      optimized("ps -> [0]a; qs -> [1]a; a = join::<'static>() -> " + kByBothEnds + " -> [0]b; " +
                kBareKeys + " -> [1]b; b = join::<'static>() -> unpersist() -> out;"),
      "added multi_join's's's persist persist persist project");
}

TEST(FuseJoins, WorksOnATimelineAndLeavesItsSetsToUniques) {
  const auto on_timeline = [](const std::string& between) {
    return optimized(
        "t = ps -> map(|p| (p, p.0, 1)) -> timeline() -> map(|(a, b)| (a / 2, b)); t -> [0]a; t -> "
        "[1]a; "
        "a = join() -> " +
        between + " -> [0]b; t -> map(|p| (p, ())) -> [1]b; b = join() -> changes() -> out;");
  };
  EXPECT_TRUE(has(on_timeline(kByBothEnds), "multi_join"));
  EXPECT_TRUE(has(on_timeline(kByBothEnds), "unique"));
  EXPECT_FALSE(has(on_timeline("map(|(b, (a, c))| ((c, b), a))"), "multi_join"));
}

TEST(SieveJoins, NeedsAKeyFromOneRelationThatCannotFail) {
  EXPECT_EQ(chain(kByOneEnd, "ps"), "join join sieve");
  EXPECT_TRUE(has(chain("map(|(_, (a, c))| (c, a))", "ps"), "sieve"));
  EXPECT_FALSE(has(chain("map(|(b, (a, c))| (a ^ c, b))", "ps"), "sieve"));
  EXPECT_FALSE(has(chain("map(|(b, (_, c))| (8 / c, b))", "ps"), "sieve"));
}

TEST(SieveJoins, LeavesPairsThatAreSeenOrKeptForLater) {
  EXPECT_FALSE(has(chain("tee(); a -> null(); a -> " + kByOneEnd, "ps"), "sieve"));
  EXPECT_FALSE(has(chain(kByOneEnd + " -> persist()", "ps"), "sieve"));
}

TEST(JoinChains, StayWithinOnePartOfOneInstance) {
  const std::string inner = "a = join() -> " + kByBothEnds + " -> [0]b;";
  const std::string outer = "b = join() -> out;";
  const std::string wires = "ps -> [0]a; qs -> [1]a; " + kBareKeys + " -> [1]b;";
  EXPECT_TRUE(has(optimized(wires + "part p {" + inner + outer + "}"), "multi_join"));
  EXPECT_FALSE(has(optimized(wires + "part p {" + inner + "}" + outer), "multi_join"));
  EXPECT_FALSE(has(optimized(wires + "part p[2] {" + inner + outer + "}"), "multi_join"));
}

// How many relations of a program are derived by rules.
size_t derived(const std::string& body) {
  const Program program = optimized_program(body);
  return std::count_if(program.nodes.begin(), program.nodes.end(),
                       [](const Node& node) { return node.in_rule && node.op == Op::Unique; });
}

// The paths along the edges in `e`, whose longer ones come through `step`.
std::string closure(const std::string& step, const std::string& edges = "ps -> persist()") {
  return "e = " + edges + "; all = union(); p = all -> unique(); e -> all; p -> changes() -> out;" +
         "p -> map(|(a, b)| (b, a)) -> [0]j; e -> [1]j;" +
         "j = join() -> map(|(_, ends)| ends) -> " + step + " -> all;";
}

TEST(FindRules, TakesACycleWhoseSetAloneIsRead) {
  EXPECT_EQ(derived(closure("identity()")), 1);
  EXPECT_EQ(derived(closure("identity()", "ps")), 1);
  EXPECT_EQ(derived(closure("identity()", "ps -> map(|p| (p, 1)) -> integrate()")), 1);
  EXPECT_EQ(derived(closure("identity()") + "all -> for_each(|_| println!(\"one\"));"), 0);
}

TEST(FindRules, NeedsClosuresThatMayMissARow) {
  EXPECT_EQ(derived(closure("map(|(a, b)| (a, 9 / b))")), 1);
  EXPECT_EQ(derived(closure("assert(|(a, b)| a != b)")), 0);
  EXPECT_EQ(derived(closure("filter(|(a, b)| a != b || panic!(\"a loop\"))")), 0);
}

TEST(FindRules, LeavesACycleOfSingleValuesThroughOneJoin) {
  EXPECT_EQ(derived("r = union() -> unique(); xs -> persist() -> r; r -> map(|n| (n, ())) -> [0]j;"
                    "ps -> persist() -> [1]j; j = join() -> map(|(_, (_, n))| n) -> r;"
                    "r -> unpersist() -> out;"),
            0);
}

TEST(FindRules, StoresRowsBetweenJoinsOnlyIfWrittenSoOrComputed) {
  const auto then = [](const std::string& step) {
    return closure(step + " -> [0]k; e -> [1]k; k = join() -> map(|(_, ends)| ends)");
  };
  EXPECT_EQ(derived(then("identity()")), 1);
  EXPECT_EQ(derived(then("unique()")), 2);
  EXPECT_EQ(derived(then("map(|(a, b)| (a % 3, b))")), 2);
}

TEST(FindRules, NeedsLifetimesThatAgree) {
  const auto with = [](const std::string& lifetimes) {
    return "p = union() -> unique::<'static>(); ps -> p; p -> out; p -> [0]j; qs -> [1]j;"
           "j = join::<" +
           lifetimes + ">() -> map(|(_, ends)| ends) -> p;";
  };
  EXPECT_EQ(derived(with("'static")), 1);
  EXPECT_EQ(derived(with("'tick, 'static")), 0);
}

TEST(Absorb, AJoinTakesOverAnIntegrateThatNobodyElseReads) {
  const std::string join = R"(t = ps -> map(|p| (p, 1)) -> integrate(); t -> [1]j; qs -> [0]j;
                              j = join_multiset() -> out;)";
  EXPECT_EQ(optimized(join), "integrate join'l map");
  EXPECT_EQ(optimized(join + "t -> null();"), "integrate'l join'l map null");
}

// The optimised graph's operators in the order in which they run, with each join's keys.
std::string outline(std::string_view body) {
  std::string text;
  const Program program = optimized_program(body);
  for (const Node& node : program.nodes) {
    if (node.op == Op::SourceStream || node.op == Op::DestSink) continue;
    text += (text.empty() ? "" : " ") + std::string(word_for(node));
    if (node.join) text += std::to_string(node.join->equal.size());
  }
  return text;
}

std::string pairs_then(const std::string& rest) {
  return outline("ps -> [0]j; qs -> [1]j; j = cross_join_multiset() -> " + rest + " -> out;");
}

TEST(PushConditions, MakesAKeyOfAnEqualityThatCannotFail) {
  EXPECT_EQ(pairs_then("filter(|(a, b)| a == b)"), "join2");
  EXPECT_EQ(pairs_then("filter(|(a, b)| a.0 % 4 == b.1)"), "map join1");
  EXPECT_EQ(pairs_then("filter(|(a, b)| 4 / a.0 == b.1)"), "join0");
  EXPECT_EQ(pairs_then("filter(|(a, b)| a.0 == b.0 || a.1 == 0)"), "join0");
}

TEST(PushConditions, PassesNoAssertionAndNoOtherReader) {
  EXPECT_EQ(pairs_then("filter(|(a, _)| a.0 > 3)"), "filter join0");
  EXPECT_EQ(pairs_then("assert(|(a, _)| a.1 > 0) -> filter(|(a, _)| a.0 > 3)"),
            "join0 assert filter");
  EXPECT_EQ(pairs_then("map(|(a, b)| (a, if b.0 < 0 { panic!(\"no\") } else { b.0 })) -> "
                       "filter(|(a, _)| a.0 > 3)"),
            "project join0 map map filter");
  EXPECT_EQ(outline("u = ps -> unique(); u -> filter(|p| p.0 > 3) -> out; u -> null();"),
            "unique filter null");
}

TEST(PushConditions, PassesAReductionOnlyOnItsKey) {
  const std::string sums = "ps -> aggregate_keyed(|v| sum(v)) -> ";
  EXPECT_EQ(outline(sums + "filter(|(k, _)| k > 3) -> out;"), "filter aggregate_keyed");
  EXPECT_EQ(outline(sums + "filter(|(_, v)| v > 3) -> out;"), "aggregate_keyed filter");
}

const std::string kPaths = R"(
  ps -> paths; paths = union() -> unique(); paths -> map(|(a, b)| (b, a)) -> [0]step;
  qs -> [1]step; step = join() -> map(|(_, ends)| ends) -> paths;)";

TEST(CycleEntries, TakeAConditionOnACarriedColumn) {
  EXPECT_TRUE(outline(kPaths + "paths -> filter(|(a, _)| a == 1) -> out;").starts_with("filter"));
  EXPECT_TRUE(outline(kPaths + "paths -> filter(|(_, b)| b == 1) -> out;").ends_with("filter"));
  EXPECT_FALSE(outline(kPaths + "paths -> filter(|(a, _)| a == 1) -> out; paths -> null();")
                   .starts_with("filter"));
}

TEST(CycleEntries, TakeASieveOnACarriedKey) {
  const std::string wanted = "xs -> map(|x| (x, ())) -> [1]j; j = join() -> out;";
  EXPECT_TRUE(has(outline(kPaths + "paths -> [0]j;" + wanted), "sieve"));
  EXPECT_FALSE(has(outline(kPaths + "paths -> map(|(a, b)| (b, a)) -> [0]j;" + wanted), "sieve"));
}

TEST(PruneColumns, NarrowsAMultisetButNoSet) {
  const auto read_by = [](const std::string& join, const std::string& closure) {
    return outline("ps -> [0]j; qs -> [1]j; j = " + join + "() -> map(" + closure + ") -> out;");
  };
  EXPECT_EQ(read_by("join_multiset", "|(k, (a, _))| k + a"), "project join1 map map");
  EXPECT_EQ(read_by("join_multiset", "|(_, (a, b))| a + b"), "join1 map");
  EXPECT_EQ(read_by("join", "|(k, (a, _))| k + a"), "join1 map");
}

TEST(LimitSorts, NeedsAConstantBoundOnThePlace) {
  const std::string ranked = "xs -> persist() -> sort() -> enumerate() -> ";
  EXPECT_FALSE(has(optimized(ranked + "filter(|(n, _)| n < 10) -> out;"), "sort"));
  EXPECT_EQ(optimized(ranked + "filter(|(n, _)| n < 10) -> out;").find('!'), std::string::npos);
  EXPECT_TRUE(has(optimized(ranked + "filter(|(n, x)| n < x) -> out;"), "sort"));
  EXPECT_TRUE(has(optimized(ranked + "filter(|(n, _)| n > 10) -> out;"), "sort"));
  EXPECT_TRUE(
      has(optimized(ranked + "assert(|(_, x)| x > 0) -> filter(|(n, _)| n < 10) -> out;"), "sort"));
}

TEST(JoinClocks, NeedsStoredRowsAndAnInequality) {
  const auto filtered = [](const std::string& rows, const std::string& test) {
    return optimized(rows + " -> filter(|x| " + test + ") -> changes() -> out;");
  };
  EXPECT_TRUE(has(filtered("xs -> persist()", "current_tick() - x < 5"), "join"));
  EXPECT_FALSE(has(filtered("xs", "current_tick() - x < 5"), "join"));
  EXPECT_FALSE(has(filtered("xs -> persist()", "x != current_tick()"), "join"));
  EXPECT_FALSE(has(filtered("xs -> persist()", "x < current_tick() && random() < 0.5"), "join"));
}

TEST(Share, MergesOnlyWhatIsPureAndAlike) {
  const auto both = [](const std::string& first, const std::string& second) {
    return optimized("xs -> map(" + first + ") -> unique() -> u; xs -> map(" + second +
                     ") -> unique() -> u; u = union() -> out;");
  };
  EXPECT_EQ(both("|x| x + 1", "|y| y + 1"), "map union unique");
  EXPECT_EQ(both("|x| x + 1", "|y| y + 2"), "map map union unique unique");
  EXPECT_EQ(both("|_| random()", "|_| random()"), "map map union unique unique");
}

}  // namespace
}  // namespace hfc
