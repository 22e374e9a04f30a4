// The search of a multi-way join: against a naive model, and by the work that it does.
#include "hf/multiway/matcher.h"

#include <gtest/gtest.h>

#include <array>
#include <map>
#include <random>

namespace hf {
namespace {

// Variables a, b and c in the relations (a, b), (b, c) and (a, c).
class Triangles final : Matcher::Visitor {
 public:
  // Adds the tuple of a relation, and gives how many matches it is in.
  size_t add(u32 relation, u32 first, u32 second) {
    Matcher::Values values = {};
    values[relation == 1 ? 1 : 0] = first;
    values[relation == 0 ? 1 : 2] = second;
    Found found = {};
    matcher.add_all(relation, {&values, 1}, &found);
    tuples[{relation, first, second}] = found.id;
    matches_ = 0;
    matcher.search(relation, values, *this);
    return matches_;
  }
  void remove(u32 relation, u32 first, u32 second) {
    Matcher::Values values;
    const auto entry = tuples.extract({relation, first, second});
    EXPECT_TRUE(entry.empty() || matcher.remove(relation, entry.mapped(), values));
  }

  Matcher matcher{{0b011, 0b110, 0b101}, {}};
  std::map<std::array<u32, 3>, u32> tuples;

 private:
  bool passes(u32) override { return true; }
  void matched() override { ++matches_; }

  size_t matches_ = 0;
};

TEST(Matcher, AgreesWithTryingEveryValue) {
  constexpr u32 kValues = 40;
  Triangles graph;
  std::mt19937 random(1);
  const auto below = [&](u32 bound) { return static_cast<u32>(random() % bound); };
  for (int step = 0; step < 20'000; ++step) {
    const u32 a = below(kValues), b = below(kValues), relation = below(3);
    if (below(2) == 0) {
      graph.remove(relation, a, b);
      continue;
    }
    const size_t found = graph.add(relation, a, b);
    size_t expected = 0;
    for (u32 c = 0; c < kValues && relation == 0; ++c) {
      expected += graph.tuples.contains({1, b, c}) && graph.tuples.contains({2, a, c});
    }
    ASSERT_TRUE(relation != 0 || found == expected) << "at step " << step;
  }
}

TEST(Matcher, DoesNotScanAHub) {
  constexpr u32 kSpokes = 5000;
  Triangles graph;
  size_t found = 0;
  for (u32 spoke = 1; spoke <= kSpokes; ++spoke) {
    for (const u32 relation : {0, 1, 2}) {
      found += graph.add(relation, 0, spoke);
      found += graph.add(relation, spoke, 0);
    }
  }
  EXPECT_EQ(found, 0U);
  EXPECT_LE(graph.matcher.work(), 6 * kSpokes);
}

}  // namespace
}  // namespace hf
