// The accumulators and windows against plain recomputation.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "hf/analytics/by_time.h"
#include "hf/analytics/rolling.h"
#include "hf/analytics/windows.h"

namespace hf::agg {
namespace {

using Random = std::mt19937_64;

i64 below(Random& random, i64 bound) { return static_cast<i64>(random() % bound); }

TEST(ExactSum, DeletedRowsLeaveNoTrace) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const f64 a = std::ldexp(as_real(below(random, i64{1} << 53)), -20);
    const f64 b = std::ldexp(-as_real(below(random, i64{1} << 53)), -round / 2);
    ExactVariance state{};
    std::vector<std::pair<f64, i64>> noise = {{kNaN, 1}, {kInfinity, 2}, {5e-324, 3}};
    for (int i = 0; i < 20; ++i) {
      noise.emplace_back(__builtin_bit_cast(f64, random()), below(random, i64{1} << 2 * i) + 1);
    }
    state.add(a, 1);
    for (const auto& [x, weight] : noise) state.add(x, weight);
    state.add(b, 1);
    ASSERT_TRUE(std::isnan(state.sum.real()));
    std::shuffle(noise.begin(), noise.end(), random);
    for (const auto& [x, weight] : noise) state.add(x, -weight);
    ASSERT_EQ(state.sum.real(), a + b);  // One addition is correctly rounded too.
    ASSERT_DOUBLE_EQ(*state.result(), (a - b) * (a - b) / 4);
  }
}

TEST(Variance, IsNotSwampedByALargeMean) {
  Variance left{}, right{};
  ExactVariance exact{};
  for (const f64 x : {4, 7}) left.add(1e12 + x), exact.add(1e12 + x, 1);
  for (const f64 x : {13, 16}) right.add(1e12 + x), exact.add(1e12 + x, 1);
  left.merge(right);
  EXPECT_EQ(*left.result(), 22.5);
  EXPECT_EQ(*exact.result(), 22.5);
}

f64 median_of(const std::vector<i64>& sorted) {
  return as_real(sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

TEST(Retracting, OrderStatisticsFollowGrowthAndShrinkage) {
  Random random(2);
  Values<i64> values{};
  MovingMedian median{};
  std::vector<i64> sorted;
  for (int round = 0; round < 12'000; ++round) {
    const bool grows = sorted.empty() || below(random, 10) < (round / 3000 % 2 == 0 ? 7 : 1);
    const i64 x = grows ? below(random, 3000) : sorted[below(random, std::ssize(sorted))];
    const auto [from, to] = std::equal_range(sorted.begin(), sorted.end(), x);
    const i64 weight = grows ? 1 + below(random, 3) : -1 - below(random, to - from);
    grows ? sorted.insert(from, weight, x) : sorted.erase(from, from - weight);
    values.add(x, weight);
    median.add(x, weight);
    ASSERT_EQ(median.result().has_value(), !sorted.empty());
    if (sorted.empty()) continue;
    ASSERT_EQ(*median.result(), median_of(sorted));
    ASSERT_EQ(*values.best<Least>(), sorted.front());
    if (round % 100 != 0) continue;
    ASSERT_EQ(values.distinct(), std::ssize(std::set(sorted.begin(), sorted.end())));
    const Vec<i64> top = values.best_few<Greatest>(500);
    ASSERT_EQ(top.size(), std::min<size_t>(500, sorted.size()));
    ASSERT_TRUE(std::equal(top.begin(), top.end(), sorted.rbegin()));
  }
}

struct Growing {
  Median median;
  BestFew<i64, Least> bottom;
  CountDistinct<i64> distinct;
  HF_FIELDS(median, bottom, distinct)
};

TEST(Adding, MergedAndDecodedStatesAgreeWithSorting) {
  Random random(3);
  Growing all{};
  std::vector<i64> sorted;
  for (int round = 0; round < 60; ++round) {
    Growing part{};
    for (int i = 0; i <= round % 7; ++i) {
      const i64 x = below(random, 200);
      part.median.add(x), part.bottom.add(x, 9), part.distinct.add(x);
      sorted.insert(std::lower_bound(sorted.begin(), sorted.end(), x), x);
    }
    Bytes stored;
    encode(stored, part);
    agg::merge(all, from_encoding<Growing>(stored.view()));
    ASSERT_EQ(*all.median.result(), median_of(sorted));
    ASSERT_EQ(all.distinct.result(), std::ssize(std::set(sorted.begin(), sorted.end())));
    ASSERT_EQ(all.bottom.result(), Vec<i64>(sorted.data(), std::min<size_t>(9, sorted.size())));
  }
}

struct Rows {
  Count count;
  HF_FIELDS(count)
};

TEST(Hopping, PanesGiveWhatEachWindowOnItsOwnWould) {
  Random random(4);
  for (int round = 0; round < 300; ++round) {
    const i64 width = 1 + below(random, 12), step = 1 + below(random, 8), slack = below(random, 6);
    Hopping<i64, Rows> windows({width}, {step}, {slack}, "site");
    std::map<std::pair<i64, i64>, i64> expected, emitted;
    i64 watermark = -1000;
    const auto emit = [&](i64 key, Timestamp start, const Rows& rows) {
      EXPECT_LE(start.nanos + width, watermark);
      EXPECT_TRUE(emitted.emplace(std::pair(key, start.nanos), rows.count.rows).second);
    };
    for (i64 clock = -60; clock < 60; clock += below(random, 20) == 0 ? 30 : below(random, 3)) {
      const i64 key = below(random, 2), time = clock - below(random, 12);
      bool on_time = true;
      for (i64 start = time - floor_mod(time, step); start + width > time; start -= step) {
        on_time &= start + width > watermark;
        if (start + width > watermark) ++expected[{key, start}];
      }
      ASSERT_EQ(windows.push(key, {time}, [](Rows& rows) { rows.count.add(); }), on_time);
      watermark = std::max(watermark, time - slack);
      windows.advance({time}, emit);
      ASSERT_EQ(std::ssize(emitted), std::ranges::count_if(expected, [&](const auto& window) {
                  return window.first.second + width <= watermark;
                }));
    }
    watermark = INT64_MAX;
    windows.flush(emit);
    ASSERT_EQ(emitted, expected);
  }
}

template <class Windows>
void expect_level_memory(Windows windows) {
  size_t peak_early = 0, peak_late = 0;
  for (i64 time = 0; time < 60'000; ++time) {
    windows.push(time / 3, {time}, [](Rows& rows) { rows.count.add(); });  // Keys never return.
    windows.advance({time}, [](auto&&...) {});
    size_t& peak = time < 6000 ? peak_early : peak_late;
    peak = std::max(peak, windows.bytes());
  }
  EXPECT_LE(peak_late, peak_early);
}

TEST(Windows, StayInLevelMemory) {
  expect_level_memory(Hopping<i64, Rows>({90}, {30}, {12}, "site"));
  expect_level_memory(Sessions<i64, Rows>({50}, {10}, "site"));
}

TEST(AsofIndex, FindsTheLastOfTheLatestInAnyOrderOfArrival) {
  Random random(5);
  AsofIndex<Unit, i64, int> index;
  std::map<i64, int> model;
  for (int item = 0; item < 2000; ++item) {
    const i64 time = item / 10 - below(random, 5), asked = below(random, 220) - 10;
    index.push({}, time, item);
    model[time] = item;
    const auto after = model.upper_bound(asked);
    ASSERT_EQ(index.find({}, asked),
              after == model.begin() ? Option<int>() : some(std::prev(after)->second));
  }
}

}  // namespace
}  // namespace hf::agg
