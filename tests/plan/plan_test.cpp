// The plan: its text, its verifier, and the identities of its stores.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "compiler/codegen/codegen.h"
#include "compiler/passes/pipeline.h"
#include "compiler/plan/text.h"
#include "compiler/plan/verifier.h"
#include "compiler/planner/planner.h"
#include "compiler/sema/sema.h"

namespace hfc {
namespace {

constexpr std::string_view kStreams = "input xs: i64; input ps: (i64, i64); output a; output b;\n";
constexpr std::string_view kJoin =
    "ps -> [0]j; xs -> map(|x| (x, x + 1)) -> [1]j; j = join::<'static>() -> unpersist() -> a;\n";
constexpr std::string_view kSums =
    "ps -> aggregate_keyed::<'static>(|v| sum(v)) -> changes() -> b;\n";
constexpr std::string_view kRules =
    "r = union() -> unique(); e = ps -> persist(); e -> r; r -> [0]k; e -> [1]k; xs -> [neg]n;"
    "k = join() -> map(|(_, p)| p) -> [pos]n; n = anti_join::<'tick, 'static>() -> "
    "filter(|(x, y)| x != y) -> map(|(x, y)| (x, y % 7)) -> r; r -> changes() -> b;\n";

plan::Plan plan_of(std::string_view first, std::string_view second) {
  Diagnostics diagnostics;
  Program program = build_program({"test.hf", std::string(kStreams).append(first).append(second)},
                                  {}, diagnostics);
  EXPECT_FALSE(diagnostics.has_errors()) << render(diagnostics, program.sources, false);
  for (const Pass& pass : pipeline(true)) pass.run(program);
  return make_plan(program);
}

// A transit is empty between ticks, and has no identity.
std::vector<plan::Store> lasting_stores(const plan::Plan& plan) {
  std::vector<plan::Store> all(plan.dataflows[0].stores.begin(), plan.dataflows[0].stores.end());
  std::erase_if(all, [](const auto& store) { return store.kind == plan::StoreKind::Transit; });
  return all;
}

std::set<std::string> identities(const plan::Plan& plan) {
  std::set<std::string> all;
  for (const plan::Store& store : lasting_stores(plan)) all.insert(store.identity);
  return all;
}

// What is wrong with the plan once `from` in its text is `to`.
std::string fault_after_edit(std::string_view from, std::string_view to,
                             std::string_view second = kSums) {
  std::string text = print_plan(plan_of(kJoin, second));
  const size_t at = text.find(from);
  if (at == text.npos) return "the text has no " + std::string(from);
  try {
    verify_plan(plan::parse_plan(text.replace(at, from.size(), to)));
  } catch (const plan::PlanError& fault) {
    return fault.what();
  }
  return "";
}

TEST(Identity, IsBlindToOrderNamesAndComments) {
  const plan::Plan plan = plan_of(kJoin, kSums);
  const plan::Plan edited =
      plan_of("// Sums.\nps -> aggregate_keyed::<'static>(|w| sum(w)) -> changes() -> b;", kJoin);
  EXPECT_EQ(identities(plan).size(), lasting_stores(plan).size());
  EXPECT_EQ(identities(plan), identities(edited));
  EXPECT_EQ(plan.digest, edited.digest);
}

TEST(Identity, FollowsWhatFeedsAStore) {
  const plan::Plan plan = plan_of(kJoin, kSums);
  const plan::Plan edited =
      plan_of(kJoin, "ps -> aggregate_keyed::<'static>(|v| sum(v + 1)) -> changes() -> b;");
  EXPECT_NE(plan.digest, edited.digest);
  for (const plan::Store& store : lasting_stores(plan)) {
    EXPECT_EQ(identities(edited).contains(store.identity), is_side_of_join(store)) << store.name;
  }
}

TEST(Costs, SayWhereWorkFollowsTheState) {
  const auto highest = [](std::string_view body) {
    const plan::Plan plan = plan_of(body, "xs -> b;");
    plan::Cost cost = plan::Cost::Constant;
    for (const plan::Path& path : plan.dataflows[0].paths) {
      for (const plan::Step& step : path.steps) cost = std::max(cost, step.cost);
    }
    return cost;
  };
  EXPECT_EQ(highest(kJoin), plan::Cost::Constant);
  EXPECT_EQ(highest("ps -> integrate() -> aggregate(|x| max(x)) -> changes() -> a;"),
            plan::Cost::Logarithmic);
  EXPECT_EQ(highest("xs -> persist() -> a;"), plan::Cost::All);
}

bool any_store(std::string_view body, bool plan::Store::*flag) {
  const plan::Plan plan = plan_of(body, "xs -> b;");
  const auto& stores = plan.dataflows[0].stores;
  return std::any_of(stores.begin(), stores.end(),
                     [&](const plan::Store& each) { return each.*flag; });
}

TEST(OrderedSides, NeedAnInequalityBetweenTheInputs) {
  const auto is_ordered = [](const std::string& join, const std::string& test) {
    return any_store("ps -> [0]j; ps -> [1]j; j = " + join + "::<'static>() -> filter(" + test +
                         ") -> unpersist() -> a;",
                     &plan::Store::ordered);
  };
  EXPECT_TRUE(is_ordered("cross_join", "|(p, q)| p.0 + 5 < q.1"));
  EXPECT_FALSE(is_ordered("cross_join", "|(p, q)| p.0 * q.0 < q.1"));
  EXPECT_FALSE(is_ordered("cross_join", "|(p, q)| p.0 < q.0 || p.1 < q.1"));
  EXPECT_TRUE(is_ordered("join", "|(_, (p, q))| (p - q).abs() < 5"));
  EXPECT_FALSE(is_ordered("join", "|(_, (p, q))| p < q"));
}

TEST(OrderedSides, HaveAThresholdOnlyIfItShowsNowhereElse) {
  const auto moves = [](const std::string& rest) {
    return any_store(
        "all = xs -> persist(); all -> [0]j; all -> aggregate(|x| max(x)) -> [1]j;"
        "j = cross_join_multiset() -> " +
            rest + " -> changes() -> a;",
        &plan::Store::threshold);
  };
  EXPECT_TRUE(moves("filter(|(x, most)| x > most - 9) -> map(|(x, _)| x)"));
  EXPECT_FALSE(moves("filter(|(x, most)| x > most - 9)"));
  EXPECT_FALSE(moves("filter(|(x, most)| x > most - 9 && x != most) -> map(|(x, _)| x)"));
}

TEST(BestFirst, NeedsATotalOrder) {
  const auto goes_best_first = [](const std::string& value) {
    return any_store("ps -> map(|(k, v)| (k, " + value +
                         ")) -> best; best = union() -> lattice_merge_keyed();"
                         "best -> map(|(k, l)| (k / 2, l)) -> best; best -> a;",
                     &plan::Store::best_first);
  };
  EXPECT_TRUE(goes_best_first("Min::new(v)"));
  EXPECT_FALSE(goes_best_first("SetUnion::of(v)"));
}

TEST(UnreadColumns, AreThoseThatNoStepNeedsAndNoStoreGets) {
  const auto unread = [](const std::string& steps) {
    const std::string body = "input ts: (String, i64, Option<String>); ts -> " + steps + " -> a;";
    return plan_of(body, "repeat_iter([1]) -> b;")
        .dataflows[0]
        .endpoints[plan::EndpointId(0)]
        .unread;
  };
  EXPECT_EQ(unread("filter(|t| t.1 > 0) -> map(|t| t.1)"), (Columns{0, 2}));
  EXPECT_EQ(unread("filter(|t| t.0 != \"\") -> map(|t| (t.1 + 1, t.2)) -> map(|t| t.0)"),
            Columns{2});
  EXPECT_EQ(unread("unique() -> map(|t| t.1)"), Columns{});
}

TEST(Verifier, NamesThePlaceAndTheFault) {
  const auto says = [](const std::string& fault, std::string_view words) {
    return testing::AssertionResult(fault.find(words) != fault.npos) << fault;
  };
  EXPECT_EQ(fault_after_edit("schedule", "schedule"), "");
  EXPECT_TRUE(says(fault_after_edit("plan 1", "plan 99"), "has version 99"));
  EXPECT_TRUE(says(fault_after_edit("probe $j_join_right", "probe $nothing"), "nothing"));
  EXPECT_TRUE(says(fault_after_edit("probe $j_join_right", "probe $j_join_left"),
                   "path j_join_in0: step probe: must follow the insertion into the other side"));
  EXPECT_TRUE(says(fault_after_edit("by (0)", "by (7)"), "do not make up its row"));
  EXPECT_TRUE(says(fault_after_edit("(v0, v1);", "(v0, v9);"), "does not exist"));
}

TEST(Verifier, ChecksRules) {
  EXPECT_EQ(fault_after_edit("schedule", "schedule", kRules), "");
  EXPECT_EQ(fault_after_edit("rule (0, 1)", "rule (0, 9)", kRules),
            "store r_unique: a rule's head is not bound");
  EXPECT_EQ(fault_after_edit("layout (0, 1)", "layout (1, 1)", kRules),
            "store r_unique: its layout must have each column once");
}

// A checkpoint's plan is not trusted: whatever it says, it is refused or gives some C++.
void edit_words_of(const std::string& text) {
  std::vector<std::pair<size_t, size_t>> words;
  for (size_t at = text.find("\nplan ");
       (at = text.find_first_not_of(" \n(),;", at)) != text.npos;) {
    const size_t end = text.find_first_of(" \n(),;", at);
    words.emplace_back(at, end - at);
    at = end;
  }
  std::mt19937 dice(1);
  size_t refused = 0;
  constexpr size_t kEdits = 1000;
  for (size_t edit = 0; edit < kEdits; ++edit) {
    const auto [at, size] = words[dice() % words.size()];
    const auto [from, from_size] = words[dice() % words.size()];
    try {
      const plan::Plan read = plan::parse_plan(
          std::string(text).replace(at, size, text, from, edit % 4 == 0 ? 0 : from_size));
      verify_plan(read);
      EXPECT_FALSE(emit_cpp(read, {}).empty());
    } catch (const plan::PlanError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, kEdits / 2);
}

TEST(Verifier, BearsAnyEditOfWords) {
  edit_words_of(print_plan(plan_of(kJoin, kSums)));
  edit_words_of(print_plan(plan_of("xs -> a;", kRules)));
}

}  // namespace
}  // namespace hfc
