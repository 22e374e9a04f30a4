// The runtime's structures against naive models, on seeded random work.
#include "hf/checkpoint/state.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "hf/runtime.h"
#include "tests/state/stores_flow.h"

namespace hf {
namespace {

template <class T, class AddStores>
void copy_through_checkpoint(T& from, T& to, const AddStores& add_stores) {
  testing::StoresFlow saved([&](Stores& stores) { add_stores(stores, from); });
  testing::StoresFlow loaded([&](Stores& stores) { add_stores(stores, to); });
  checkpoint::load_from_bytes(loaded, checkpoint::save_to_bytes(saved));
}

template <class T>
void copy_through_checkpoint(T& from, T& to) {
  copy_through_checkpoint(from, to, [](Stores& stores, T& store) { stores.add("a", "a", store); });
}

String long_text(i64 n) { return String("a text too long to lie inline: " + std::to_string(n)); }

TEST(Array, KeepsItsItemsWhenItMovesToHugePages) {
  Array<i64> numbers;
  for (i64 i = 0; i < 2'000'000; ++i) numbers.push(i);
  for (i64 i = 0; i < 2'000'000; i += 997) ASSERT_EQ(numbers[i], i);
}

TEST(Table, AgreesWithAMap) {
  std::mt19937 random(1);
  Table<String, i64> table;
  std::map<i64, i64> model;
  for (int step = 0; step < 20'000; ++step) {
    const i64 key = static_cast<i64>(random() % (step < 10'000 ? 3000 : 50));
    if (random() % 3 == 0) {
      table.erase(long_text(key));
      model.erase(key);
    } else {
      const Found found = table.add(long_text(key));
      ASSERT_EQ(found.fresh, !model.contains(key));
      ASSERT_EQ(++table[found.id], ++model[key]);
    }
  }
  ASSERT_EQ(table.size(), model.size());
  for (const auto& entry : model)
    EXPECT_EQ(table[table.find(long_text(entry.first))], entry.second);
}

struct Colliding {
  i64 value;
  bool equals(const Colliding& other) const { return value == other.value; }
  u64 hash_onto(u64) const { return mix(0, value % 3); }
};

TEST(Table, TellsApartKeysWithEqualHashesInOneBlock) {
  Array<Row<Colliding>> rows;
  for (const i64 value : {0, 3, 6, 3, 1, 0, 6}) rows.push(Colliding{value});
  Table<Colliding, Unit> table;
  Found found[kBlock];
  table.add_all(Keys<Colliding>(Span<Row<Colliding>>{rows.begin(), rows.size()}), found);
  std::set<i64> seen;
  for (size_t i = 0; i < rows.size(); ++i) {
    EXPECT_EQ(table.key(found[i].id).value, rows[i].key.value);
    EXPECT_EQ(found[i].fresh, seen.insert(rows[i].key.value).second);
  }
}

using LiveJoin = Join<i64, CountedRows<String, kMultiset>, CountedRows<i64, kSet>>;
using Triple = std::tuple<i64, std::string, i64>;

struct JoinModel {
  std::map<std::pair<i64, std::string>, i64> left;
  std::map<std::pair<i64, i64>, i64> right;

  std::map<Triple, i64> pairs() const {
    std::map<Triple, i64> all;
    for (const auto& [l, l_count] : left) {
      for (const auto& [r, r_count] : right) {
        if (l.first == r.first && l_count > 0 && r_count > 0)
          all[{l.first, l.second, r.second}] = l_count;
      }
    }
    return all;
  }
};

// Few keys and many values, so that lists become tables and shrink again.
TEST(Join, FollowsDeletionsAndNamesOnlyPairsThatExist) {
  std::mt19937 random(2);
  auto join = std::make_unique<LiveJoin>("test");
  JoinModel model;
  std::map<Triple, i64> view;
  for (int tick = 0; tick < 60; ++tick) {
    const std::map<Triple, i64> before = view;
    for (int edit = 0; edit < 20; ++edit) {
      const auto key = static_cast<i64>(random() % 2), value = static_cast<i64>(random() % 45);
      const i64 diff = random() % 4 < (tick < 30 ? 3U : 1U) ? 1 : -1;
      if (random() % 2 == 0) {
        join->push<0>(key, long_text(value), diff);
        model.left[{key, std::string(long_text(value).view())}] += diff;
      } else {
        join->push<1>(key, value, diff);
        model.right[{key, value}] += diff;
      }
    }
    const std::map<Triple, i64> after = model.pairs();
    const auto emit = [&](i64 key, const String& left, i64 right, i64 diff) {
      const Triple pair = {key, std::string(left.view()), right};
      EXPECT_TRUE(before.contains(pair) || after.contains(pair));
      if ((view[pair] += diff) == 0) view.erase(pair);
    };
    for (const Phase phase : kPhases) {
      join->hold<0>(emit);
      join->release<0>(phase, emit);
      join->hold<1>(emit);
      join->release<1>(phase, emit);
    }
    ASSERT_EQ(view, after) << "tick " << tick;
    auto restored = std::make_unique<LiveJoin>("test");
    copy_through_checkpoint(*join, *restored, [](Stores& stores, LiveJoin& sides) {
      stores.add<0>("left", "left", sides);
      stores.add<1>("right", "right", sides);
    });
    join = std::move(restored);
  }
}

TEST(Join, ReusesTheMemoryOfDeletedRows) {
  Join<i64, CountedRows<i64, kSet>, Probes<Unit>> join("test");
  const auto ignore = [](auto&&...) {};
  size_t warm = 0;
  for (i64 row = 0; row < 200'000; ++row) {
    join.push<0>(row / 5, row, 1);
    if (row >= 1000) join.push<0>((row - 1000) / 5, row - 1000, -1);
    join.run<0>(ignore);
    if (row == 10'000) warm = join.bytes();
  }
  EXPECT_LT(join.bytes(), warm + warm / 10);
}

TEST(Join, KeepsSmallIntegersInHalfTheRoomAndLargeOnesWhole) {
  const auto bytes_with = [](i64 every_ninth) {
    Join<i64, Rows<Pair<i64, i64>, kSet>, Probes<Unit>> join("test");
    std::multiset<std::pair<i64, i64>> given, found;
    for (i64 n = 0; n < 6400; ++n) {
      const Pair<i64, i64> row = {-n, n % 9 == 8 ? every_ninth : INT32_MIN};
      given.emplace(row._0, row._1);
      for (int copy = 0; copy < 2; ++copy) join.push<0>(n < 3200 ? n / 16 : n / 800, row);
    }
    join.run<0>([](auto&&...) {});
    for (i64 key = 0; key < 200; ++key) join.push<1>(key, {});
    join.run<1>([&](i64, const auto& row, Unit, One) { found.emplace(row._0, row._1); });
    EXPECT_EQ(found, given);
    return join.side<0>().bytes();
  };
  EXPECT_LT(bytes_with(INT32_MAX), 0.7 * bytes_with(i64{INT32_MAX} + 1));
}

TEST(Counts, OverflowIsAnError) {
  Counts<i64> counts("here");
  counts.push(1, INT64_MAX);
  counts.push(1, 1);
  EXPECT_THROW(counts.absorb(), Error);
}

// Reachability from node 0, wired by hand as generated code would be.
struct Reach {
  RankedUnique<i64> seen{"test"};
  Join<i64, RankedRows<Unit>, CountedRows<i64, kSet>> step{"test"};
  std::set<i64> reached;
  size_t work = 0;

  Reach() { seen.push(0, {1, 0}); }

  void edit(i64 from, i64 to, i64 diff) { step.push<1>(from, to, diff); }
  void tick() {
    const auto fact = [&](i64 node, Ranked weight) {
      ++work;
      weight.diff > 0 ? void(reached.insert(node)) : void(reached.erase(node));
      step.push<0>(node, {}, weight);
    };
    const auto derive = [&](i64, Unit, i64 to, Ranked weight) { seen.push(to, weight); };
    for (const Phase phase : kPhases) {
      if (phase == Phase::Insert) seen.restore();
      step.hold<1>(derive);
      step.release<1>(phase, derive);
      while (seen.pending() || step.pending()) {
        seen.run(fact);
        step.run<0>(derive);
      }
    }
  }
};

TEST(RankedUnique, ADetourSavesWhatLiesBehindIt) {
  constexpr i64 kLength = 1000, kGate = 1;
  Reach reach;
  for (i64 node = kGate; node < kLength; ++node) reach.edit(node, node + 1, 1);
  for (i64 detour = -1; detour > -50; --detour) {
    reach.edit(0, detour, 1);
    reach.edit(detour, kGate, 1);
    reach.tick();
    if (detour == -1) continue;
    reach.work = 0;
    reach.edit(0, detour + 1, -1);
    reach.tick();
    EXPECT_EQ(reach.work, 1U);
  }
  EXPECT_EQ(reach.reached.size(), kLength + 2U);
}

TEST(RankedUnique, ALoopDoesNotSupportItself) {
  Reach reach;
  for (const auto& [from, to] : {std::pair{0, 1}, {1, 2}, {2, 1}}) reach.edit(from, to, 1);
  reach.tick();
  reach.edit(0, 1, -1);
  reach.tick();
  EXPECT_EQ(reach.reached, std::set<i64>{0});
}

}  // namespace
}  // namespace hf
