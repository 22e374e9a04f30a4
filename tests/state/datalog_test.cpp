// The structures and the rules of hf/datalog against plain sets, at sizes that random programs do
// not reach.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "hf/datalog/database.h"
#include "hf/datalog/sets_by_key.h"

namespace hf::datalog {
namespace {

using Tuples = std::set<std::vector<u32>>;

TEST(SetsByKey, HoldsWhatASetWould) {
  std::mt19937 dice(1);
  for (const u32 width : {0, 1, 2}) {
    for (const auto& [keys, stride] : {std::pair(3U, 1U), {300U, 1U}, {300U, 14'000'000U}}) {
      SetsByKey sets(width, keys);
      Tuples expected;
      for (u32 step = 0; step < 12'000; ++step) {
        std::vector<u32> tuple(width + 1);
        for (u32& column : tuple) column = dice() % keys * stride;
        tuple[width] = dice() % 3000 * (stride % 97);
        const bool shrinks = step / 3000 % 2 == 1 && dice() % 8 != 0 && !expected.empty();
        if (shrinks && expected.lower_bound(tuple) != expected.end())
          tuple = *expected.lower_bound(tuple);
        const Word word = Word::of(tuple[width]);
        ASSERT_EQ((shrinks ? sets.remove(tuple.data(), word) : sets.add(tuple.data(), word)) != 0,
                  shrinks ? expected.erase(tuple) == 1 : expected.insert(tuple).second);
        ASSERT_EQ(sets.find(tuple.data()).contains(tuple[width]), !shrinks);
        ASSERT_TRUE(shrinks || sets.may_have(tuple.data()));
        if (step % 1500 != 0) continue;
        sets.compact();
        Tuples listed;
        sets.for_each_tuple([&](const u32* each) { listed.emplace(each, each + width + 1); });
        ASSERT_EQ(listed, expected);
        ASSERT_EQ(sets.size(), expected.size());
      }
    }
  }
}

class BareHost : public Host {
 public:
  Source& input(size_t) override { throw std::logic_error("no input"); }
  Sink& output(size_t) override { throw std::logic_error("no output"); }
  Timer& add_timer(int64_t, const char*) override { throw std::logic_error("no timer"); }
  std::optional<std::string_view> param(size_t) override { return {}; }
  int64_t tick() const override { return 0; }
  int64_t now() override { return 0; }
  double random() override { return 0; }
  void print(std::string_view) override {}
  void warn(const char*, std::string_view) override {}
  uint64_t max_rounds() const override { return UINT64_MAX; }
  bool wants_stats() const override { return true; }
};

// Relation 0 has edges between strings, and 1 what the rules derive.
struct Graph final : Database {
  static constexpr u32 kEdge = 0, kDerived = 1;

  Graph(Host& host, u64* items, u32 traits)
      : Database(host, items, {.worth_sweeping = 8, .worth_renumbering = 16}) {
    add_values(names, 0);
    add_relation({&names, &names}, kCounted, 0, "");
    add_relation({&names, &names}, traits, 0, "");
    add_stratum({kDerived});
  }
  size_t call(u32, const u32*, Array<u32>&) override { return 0; }
  void edit(int from, int to, i64 difference) {
    change(kEdge, {names.of(String(std::to_string(from))), names.of(String(std::to_string(to)))},
           difference);
  }

  Numbers<String> names;
};

using Pairs = std::set<std::pair<int, int>>;

Pairs closure_of(const Pairs& edges) {
  Pairs paths = edges;
  for (std::vector work(edges.begin(), edges.end()); !work.empty();) {
    const auto [from, via] = work.back();
    work.pop_back();
    for (auto edge = edges.lower_bound({via, 0}); edge != edges.end() && edge->first == via;
         ++edge) {
      if (paths.emplace(from, edge->second).second) work.emplace_back(from, edge->second);
    }
  }
  return paths;
}

TEST(Database, FollowsAGraphThatMovesOnAndFreesItsNames) {
  BareHost host;
  u64 items = 0;
  Graph graph(host, &items, Database::kRanked);
  graph.add_rule(0, {Graph::kDerived, {0, 1}}, {{Graph::kEdge, {0, 1}}});
  graph.add_rule(0, {Graph::kDerived, {0, 2}},
                 {{Graph::kDerived, {0, 1}}, {Graph::kDerived, {1, 2}}});
  std::mt19937 dice(2);
  Pairs edges, shown;
  constexpr int kTicks = 120, kNewNodes = 6, kLiveNodes = 60;
  for (int tick = 0; tick < kTicks; ++tick) {
    std::erase_if(edges, [&](const std::pair<int, int>& edge) {
      const bool goes = std::min(edge.first, edge.second) < tick * kNewNodes || dice() % 30 == 0;
      if (goes) graph.edit(edge.first, edge.second, -1);
      return goes;
    });
    for (int added = 0; added < 25; ++added) {
      const auto node = [&] { return tick * kNewNodes + static_cast<int>(dice() % kLiveNodes); };
      const int from = node(), to = node();
      if (edges.emplace(from, to).second) graph.edit(from, to, 1);
    }
    graph.derive(0);
    graph.flush(Graph::kDerived, [&](const u32* tuple, i64 difference) {
      const auto node = [&](size_t i) {
        return std::stoi(std::string(graph.names[tuple[i]].view()));
      };
      EXPECT_TRUE(difference > 0 ? shown.emplace(node(0), node(1)).second
                                 : shown.erase({node(0), node(1)}) == 1);
    });
    graph.end_tick();
    ASSERT_EQ(shown, closure_of(edges)) << "tick " << tick;
  }
  EXPECT_LT(graph.names.size(), kTicks * kNewNodes / 2);
}

// Of the 40^5 walks of four edges in a complete graph, few differ in their ends.
TEST(Database, MergesPartialMatches) {
  BareHost host;
  u64 items[2] = {};
  Graph graph(host, items, Database::kPlain);
  graph.add_rule(1, {Graph::kDerived, {0, 4}},
                 {{Graph::kEdge, {0, 1}},
                  {Graph::kEdge, {1, 2}},
                  {Graph::kEdge, {2, 3}},
                  {Graph::kEdge, {3, 4}}});
  constexpr int kNodes = 40;
  for (int edge = 0; edge < kNodes * kNodes; ++edge) graph.edit(edge / kNodes, edge % kNodes, 1);
  graph.derive(0);
  EXPECT_EQ(items[0], kNodes * kNodes);
  EXPECT_LT(items[1], 2 * kNodes * kNodes * kNodes * kNodes);
}

}  // namespace
}  // namespace hf::datalog
