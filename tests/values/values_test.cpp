// The value types against the standard library's, and the lattices against their laws.
#include "hf/values/values.h"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

namespace hf {
namespace {

static_assert(sizeof(String) == 16 && sizeof(Pair<i64, Unit>) == 8 && sizeof(Pair<Unit, i32>) == 4);
static_assert(std::is_trivially_copyable_v<Tuple<i64, Option<f64>, Max<Timestamp>>>);

using Random = std::mt19937;

template <class T>
std::string encoding(const T& value) {
  Bytes out;
  encode(out, value);
  return std::string(out.view());
}

template <class T>
T from_encoding(std::string_view bytes) {
  Reader in(bytes);
  T value = decoded<T>(in);
  EXPECT_TRUE(in.done());
  return value;
}

int sign(int order) { return (order > 0) - (order < 0); }

TEST(Floats, HaveOneZeroAndOneNaNThatSortsLast) {
  const f64 nan = std::nan("");
  for (const auto& [a, b] : {std::pair{0.0, -0.0}, {nan, -nan}}) {
    EXPECT_TRUE(equal(a, b) && compare(a, b) == 0 && !less(a, b) && !less(b, a));
    EXPECT_EQ(hash(a), hash(b));
    EXPECT_EQ(encoding(a), encoding(b));
  }
  EXPECT_TRUE(less(HUGE_VAL, nan) && !less(nan, HUGE_VAL) && compare(nan, 1.0) > 0);
}

TEST(Strings, AgreeWithStdStringAtEveryLength) {
  Random random(1);
  const auto some_text = [&] {
    std::string text(random() % 40, 'a');
    for (char& c : text) c = random() % 16 ? 'a' : "\0z"[random() % 2];
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string a = some_text(), b = some_text();
    String joined = a;
    const String kept = joined;
    joined.append(b);
    ASSERT_EQ(joined.view(), a + b);
    ASSERT_EQ(kept.view(), a);
    ASSERT_EQ(joined, String::from_padded((a + b + "0123456789abcdef").data(), joined.size()));
    ASSERT_EQ(hash(joined), hash(String(a + b)));
    ASSERT_EQ(sign(compare(kept, String(b))), sign(a.compare(b)));
    ASSERT_EQ(from_encoding<String>(encoding(joined)), joined);
    joined.append(joined);
    ASSERT_EQ(joined.view(), a + b + a + b);
  }
}

TEST(Strings, GrowInPlace) {
  String text;
  int moves = 0;
  for (int round = 0; round < 100'000; ++round) {
    const char* before = text.data();
    text.append("x");
    moves += text.data() != before;
  }
  EXPECT_LT(moves, 20);
}

TEST(Hash, SpreadsRegularKeysOverTheHighBits) {
  const auto buckets = [](auto key) {
    std::set<u64> used;
    for (i64 n = 0; n < 4096; ++n) used.insert(hash(key(n)) >> 51);
    return used.size();
  };
  // Chance would fill 3223 of the 8192.
  EXPECT_GT(buckets([](i64 n) { return n; }), 3000);
  EXPECT_GT(buckets([](i64 n) { return n << 32; }), 3000);
  EXPECT_GT(buckets([](i64 n) { return Tuple{n / 64, n % 64}; }), 2800);
  EXPECT_GT(buckets([](i64 n) { return Tuple{n / 64 << 32, n % 64 << 32}; }), 2800);
  EXPECT_GT(buckets([](i64 n) { return static_cast<f64>(n); }), 2800);
  EXPECT_GT(buckets([](i64 n) { return Timestamp{n * 300 * kNanosPerSecond}; }), 2800);
  EXPECT_GT(buckets([](i64 n) { return String("user" + std::to_string(n)); }), 2800);
  EXPECT_GT(buckets([](i64 n) { return String(std::to_string(n) + "@example.org/x/y"); }), 2800);
}

TEST(Decode, RefusesEveryTruncationAndBadByte) {
  using Row = Tuple<bool, char32_t, Option<String>, Map<i8, Vec<u16>>>;
  const std::string bytes = encoding(Row{true, U'é', some(String("é")), {{1, {2, 3}}}});
  EXPECT_EQ(encoding(from_encoding<Row>(bytes)), bytes);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(from_encoding<Row>(bytes.substr(0, size)), Error);
  }
  for (const size_t at : {0, 4, 5, 9, 10, 15, 20}) {
    std::string damaged = bytes;
    damaged[at] = '\xff';
    EXPECT_THROW(from_encoding<Row>(damaged), Error) << at;
  }
}

TEST(Vecs, CopiesAreIndependentAndSortIsStable) {
  Random random(2);
  Vec<Pair<int, String>> items;
  std::vector<Pair<int, String>> model;
  for (int round = 0; round < 300; ++round) {
    const auto kept = items;
    const size_t at = random() % (items.size() + 1);
    const Pair<int, String> item{static_cast<int>(random() % 9), std::string(round, 'x')};
    items.insert(at, item);
    ASSERT_TRUE(std::equal(kept.begin(), kept.end(), model.begin(), model.end()));
    model.insert(model.begin() + at, item);
    if (round % 3 == 0) {
      ASSERT_EQ(items.remove(at / 2), model[at / 2]);
      model.erase(model.begin() + at / 2);
    }
  }
  const auto by_key = [](const auto& a, const auto& b) { return a._0 < b._0; };
  stable_sort(items.edit(), items.size(), by_key);
  std::stable_sort(model.begin(), model.end(), by_key);
  EXPECT_TRUE(std::equal(items.begin(), items.end(), model.begin(), model.end()));
}

TEST(Maps, EveryVersionAgreesWithStdMap) {
  Random random(3);
  std::vector<std::pair<Map<int, int>, std::map<int, int>>> versions(6);
  for (int round = 0; round < 20'000; ++round) {
    auto& [map, model] = versions[random() % versions.size()];
    const auto& [other, other_model] = versions[random() % versions.size()];
    const int key = static_cast<int>(random() % 60), value = static_cast<int>(random() % 2);
    if (const int action = static_cast<int>(random() % 20); action == 0) {
      map = other, model = other_model;
    } else if (action < 9) {
      ASSERT_EQ(map.remove(key).has_value(), model.erase(key) == 1);
    } else {
      ASSERT_EQ(map.insert(key, value).has_value(), !model.insert_or_assign(key, value).second);
    }
    ASSERT_EQ(map.size(), model.size());
    ASSERT_EQ(sign(compare(map, other)), (model > other_model) - (model < other_model));
    if (round % 16 != 0) continue;
    Map<int, int> rebuilt;
    for (const auto& item : model) rebuilt.insert(item.first, item.second);
    ASSERT_EQ(encoding(map), encoding(rebuilt));
    ASSERT_TRUE(map == rebuilt && hash(map) == hash(rebuilt));
  }
}

// A number that counts what is done to it.
struct Counted {
  static inline size_t work = 0;
  int number;
  int compare(const Counted& other) const { return ++work, number - other.number; }
  u64 hash_onto(u64 seed) const { return ++work, mix(seed, number); }
};

TEST(Lattices, SmallGrowthOfALargeSharedValueIsCheap) {
  using Store = MapUnion<int, SetUnion<Counted>>;
  Store old;
  for (int n = 0; n < 30'000; ++n) merge_into(old, Store::of(0, SetUnion<Counted>::of({2 * n})));
  const u64 old_hash = hash(old);
  const Store added = Store::of(0, SetUnion<Counted>::of({30'001}));

  Counted::work = 0;
  const Store grown = merge(added, old);
  EXPECT_NE(hash(grown), old_hash);
  EXPECT_LT(compare(grown, old), 0);
  EXPECT_EQ(*delta(grown, old), added);
  EXPECT_EQ(merge(old, grown), grown);
  EXPECT_LT(Counted::work, 2000);
}

// Small random values, so that they often overlap.
void fill(Random& random, int& value) { value = static_cast<int>(random() % 4); }
template <class T>
T arbitrary(Random& random);
template <class T>
void fill(Random& random, Option<T>& value) {
  if (random() % 4 != 0) value = some(arbitrary<T>(random));
}
template <class T>
void fill(Random& random, Set<T>& value) {
  while (random() % 3 != 0) value.insert(arbitrary<T>(random));
}
template <class K, class V>
void fill(Random& random, Map<K, V>& value) {
  while (random() % 3 != 0) value.insert(arbitrary<K>(random), arbitrary<V>(random));
}
void fill(Random& random, UnionFind<int>& value) {
  while (random() % 4 != 0) value.merge(UnionFind<int>::of(random() % 7, random() % 7));
}
template <class T>
void fill(Random& random, T& value) {
  value.fields([&](auto&... parts) { (fill(random, parts), ...); });
}
template <class T>
T arbitrary(Random& random) {
  T value{};
  fill(random, value);
  return value;
}

template <class L>
class LatticeLaws : public testing::Test {};
using LatticeTypes =
    testing::Types<Max<int>, Min<int>, Conflict<int>, SetUnion<int>, UnionFind<int>,
                   MapUnion<int, SetUnion<int>>, DomPair<int, SetUnion<int>>, Option<Min<int>>,
                   Tuple<Max<int>, Option<SetUnion<int>>, DomPair<int, MapUnion<int, Max<int>>>>>;
TYPED_TEST_SUITE(LatticeLaws, LatticeTypes);

template <class L>
void check_merge(const L& a, const L& b, const L& c) {
  const L both = merge(a, b);
  ASSERT_TRUE(merge(a, a) == a);
  ASSERT_TRUE(both == merge(b, a) && hash(both) == hash(merge(b, a)));
  ASSERT_TRUE(merge(both, c) == merge(a, merge(b, c)));
  ASSERT_TRUE(from_encoding<L>(encoding(both)) == both);
  L grown = a;
  ASSERT_EQ(merge_into(grown, b), both != a);
}

template <class L>
void check_delta(const L& q, const L& added) {
  const L p = merge(q, added);
  const Option<L> growth = delta(p, q);
  ASSERT_EQ(growth.has_value(), p != q);
  ASSERT_TRUE(growth == delta(added, q));
  ASSERT_TRUE(p == q || merge(q, *growth) == p);
}

template <class L>
void check_atoms(const L& value) {
  Option<L> all;
  for_each_atom(value, [&](const L& atom) {
    merge_into(all, some(atom));
    for_each_atom(atom, [&](const L& part) { EXPECT_TRUE(part == atom); });
  });
  ASSERT_TRUE((all.has_value() ? *all : L{}) == value);
}

String as_read(const std::string& text) {
  Bytes bytes;
  encode(bytes, String(text));
  Reader in(bytes.view());
  return decoded<String>(in);
}

TEST(String, ThoseThatAreReadOftenShareABlock) {
  for (const size_t different : {3, 50'000}) {
    std::vector<String> kept;
    for (size_t n = 0; n < 8 * different; ++n)
      kept.push_back(
          as_read("a name that does not lie inline " + std::to_string(1'000'000 + n % different)));
    std::set<const char*> blocks;
    for (size_t n = 6 * different; n < kept.size(); ++n) blocks.insert(kept[n].data());
    EXPECT_EQ(blocks.size(), different);
    kept.back().append("!");
    EXPECT_FALSE(kept[kept.size() - 1 - different].view().ends_with("!"));
  }
}

TEST(String, ThoseThatAreKeptOnlyOnceAreSeldomLookedUp) {
  const auto name = [](size_t n) {
    return "a key, which a table holds just once " + std::to_string(1'000'000 + n);
  };
  std::vector<String> keys;
  for (size_t n = 0; n < 20'000; ++n) keys.push_back(as_read(name(n)));
  size_t shared = 0;
  for (size_t n = 0; n < 100'000; ++n) {
    const size_t key = 10'000 + n % 10'000;
    shared += as_read(name(key)).data() == keys[key].data() ? 1 : 0;
  }
  EXPECT_LT(shared, 10'000U);
}

TEST(String, ABlockThatNothingHoldsIsFreed) {
  const auto in_use = [] { return mallinfo2().uordblks; };
  const size_t before = in_use();
  for (size_t n = 0; n < 400'000; ++n) as_read(std::string(100, 'x') + std::to_string(n / 4));
  EXPECT_LT(in_use(), before + 1'000'000);
}

TYPED_TEST(LatticeLaws, Hold) {
  Random random(4);
  for (int round = 0; round < 1000 && !this->HasFailure(); ++round) {
    const auto a = arbitrary<TypeParam>(random), b = arbitrary<TypeParam>(random);
    check_merge(a, b, arbitrary<TypeParam>(random));
    check_delta(a, b);
    check_atoms(a);
  }
}

}  // namespace
}  // namespace hf
