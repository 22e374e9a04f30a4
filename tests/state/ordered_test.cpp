// The ordered structures against naive models, and the work that they do.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "hf/ordered/ordered_side.h"
#include "hf/runtime.h"

namespace hf {
namespace {

TEST(IntervalTrees, FindJustTheOverlappingRowsInOrder) {
  using Row = std::tuple<i64, i64, i64>;
  constexpr i64 kOpen = -1;
  const auto end = [](i64 at) { return at == kOpen ? Option<i64>() : some(at); };
  std::mt19937 random(1);
  IntervalTrees<i64, i64, i64> trees;
  u32 root = 0;
  std::map<Row, i64> model;
  const auto roll = [&] { return static_cast<i64>(random() % 30) - 1; };
  for (int step = 0; step < 3000; ++step) {
    Row row = {roll(), roll(), roll() % 2};
    const auto known = model.lower_bound(row);
    const bool deletes = known != model.end() && random() % 5 < 2;
    if (deletes) row = known->first;
    if ((model[row] += deletes ? -1 : 1) == 0) model.erase(row);
    trees.adjust(root, {end(std::get<0>(row)), end(std::get<1>(row))}, std::get<2>(row),
                 deletes ? -1 : 1);

    const Interval<i64, i64> query = {end(roll()), end(roll())};
    std::vector<std::pair<i64, i64>> want, got;
    for (const auto& [each, count] : model) {
      if (is_above(end(std::get<0>(each)), query.high) ||
          is_above(query.low, end(std::get<1>(each))))
        continue;
      want.emplace_back(std::get<2>(each), count);
    }
    trees.for_each_overlapping(
        root, query, [&](const auto&, i64 value, i64 count) { got.emplace_back(value, count); });
    ASSERT_EQ(got, want) << step;
  }
}

// Of a join on `limit <= row`.
struct RowBounds {
  using Low = Unit;
  using High = i64;
  Interval<Unit, i64> operator()(i64 row) const { return {{}, some(row)}; }
};
struct LimitBounds {
  using Low = i64;
  using High = Unit;
  Interval<i64, Unit> operator()(i64 limit) const { return {some(limit), {}}; }
};

TEST(Ordered, AThresholdThatMovesMeetsOnlyTheRowsThatItPasses) {
  Join<Unit, Ordered<CountedRows<i64, kMultiset>, RowBounds, false>,
       Ordered<CountedRows<i64, kMultiset>, LimitBounds, true>>
      join("");
  i64 pairs = 0, above = 0;
  const auto emit = [&](Unit, i64 row, i64 limit, i64 weight) {
    ++pairs;
    above += limit <= row ? weight : 0;
  };
  const auto tick = [&](bool has_old_rows) {
    pairs = 0;
    join.side<0>().start_tick({}, has_old_rows);
    for (const Phase phase : kPhases) {
      join.hold<0>(emit);
      join.release<0>(phase, emit);
      join.hold<1>(emit);
      join.release<1>(phase, emit);
    }
  };
  for (i64 row = 0; row < 10'000; ++row) join.push<0>({}, row, 1);
  join.push<1>({}, 5000, 1);
  tick(false);
  EXPECT_EQ(above, 5000);
  join.push<1>({}, 5000, -1);
  join.push<1>({}, 5003, 1);
  tick(true);
  EXPECT_EQ(above, 4997);
  EXPECT_LE(pairs, 8);
}

TEST(GrowingSet, AgreesWithASet) {
  std::mt19937 random(2);
  GrowingSet<Pair<i32, i32>, false> set;
  std::set<std::pair<i32, i32>> model;
  for (int block = 0; block < 400; ++block) {
    if (block == 300) set.clear(), model.clear();
    Row<Pair<i32, i32>> rows[kBlock];
    for (auto& row : rows)
      row.key = {static_cast<i32>(random() % 300), static_cast<i32>(random() % 300)};
    Found found[kBlock];
    set.add_all(Keys<Pair<i32, i32>>(Span<Row<Pair<i32, i32>>>{rows, kBlock}), found);
    for (size_t i = 0; i < kBlock; ++i) {
      ASSERT_EQ(found[i].fresh, model.emplace(rows[i].key._0, rows[i].key._1).second);
    }
  }
  EXPECT_EQ(set.entries().size, model.size());
}

}  // namespace
}  // namespace hf
