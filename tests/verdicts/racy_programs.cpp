#include "tests/verdicts/racy_programs.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "compiler/simulate/dice.h"

namespace hfc {
namespace {

// The item types: (i64, i64), (i64, f64), (i64, SetUnion<i64>), (i64, Max<i64>) and
// ((i64, i64), i64).
enum Items : char { kPairs = 'p', kFloats = 'f', kSets = 's', kMaxima = 'm', kChanges = 'c' };

// In the text, $a is the stream read, $b another of `other`'s type, $o the one made, and each $l a
// lifetime. Text with no $o is a pipeline from $a to $o.
struct Rule {
  int weight;
  Items from, to;
  std::string_view text;
  Items other = kPairs;
};

// clang-format off
const std::vector<Rule> kRules = {
    {4, kPairs, kPairs, "map(|(k, v)| (v, k))"},
    {2, kPairs, kPairs, "map(|(k, v)| (k, v % 2))"},
    {2, kPairs, kPairs, "map(|(k, _)| (k, 0))"},
    {3, kPairs, kPairs, "filter(|(k, v)| (k + v) % 3 != 0)"},
    {1, kPairs, kPairs, "flat_map(|(k, v)| [(k, v), (v, 1)])"},
    {1, kPairs, kPairs, "map(|(k, v)| (k, v + current_tick()))"},
    {9, kPairs, kPairs, "persist()"},
    {7, kPairs, kPairs, "unpersist()"},
    {6, kPairs, kPairs, "unique::<$l>()"},
    {6, kPairs, kPairs, "seal::<$l>()"},
    {3, kPairs, kPairs, "defer_tick()"},
    {1, kPairs, kPairs, "defer_tick_lazy()"},
    {3, kPairs, kPairs, "sort::<$l>()"},
    {1, kPairs, kPairs, "sort_by_key::<$l>(|(k, _)| k)"},
    {1, kPairs, kPairs, "sort_by_key::<$l>(|(k, v)| (Reverse(v), k)) -> enumerate() -> map(|(i, (k, _))| (i, k))"},
    {1, kPairs, kPairs, "sort_by_key::<$l>(|(k, _)| Reverse(k)) -> enumerate() -> map(|(i, (_, v))| (i, v))"},
    {2, kPairs, kPairs, "enumerate::<$l>() -> map(|(i, (k, v))| (i, k + v))"},
    {1, kPairs, kPairs, "scan_keyed::<$l>(|| 0, |n, v| { *n += v; n })"},
    {1, kPairs, kPairs, "rolling::<$l>(2, |v| sum(v)) -> map(|(k, (_, s))| (k, s))"},
    {3, kPairs, kPairs, "fold_keyed::<$l>(|| 0, |n, v| n + v)"},
    {1, kPairs, kPairs, "fold_keyed::<$l>(|| 0, |n, v| (n * 3 + v) % 7)"},
    {1, kPairs, kPairs, "fold_keyed::<$l>(|| false, |b, v| b || v > 1) -> filter(|(_, b)| b) -> map(|(k, _)| (k, 1))"},
    {3, kPairs, kPairs, "reduce_keyed::<$l>(|a, b| a.max(b))"},
    {2, kPairs, kPairs, "fold::<$l>(|| (0, 0), |(n, m), (_, v)| (n + 1, m.max(v)))"},
    {1, kPairs, kPairs, "reduce::<$l>(|a, b| if b < a { b } else { a })"},
    {1, kPairs, kPairs, "aggregate_keyed::<$l>(|v| count() + min(v))"},
    {1, kPairs, kPairs, "aggregate_keyed::<$l>(|v| first(v))"},
    {1, kPairs, kPairs, "aggregate::<$l>(|(k, v)| (count_distinct(k), count_distinct(v)))"},
    {3, kPairs, kPairs, "aggregate_keyed::<$l>(|_| count())"},
    {1, kPairs, kPairs, "aggregate_keyed::<$l>(|v| sum(v))"},
    {1, kPairs, kPairs, "aggregate_keyed::<$l>(|v| count_distinct(v) * 2 - min(v))"},
    {1, kPairs, kPairs, "aggregate_keyed::<$l>(|v| max(v) - count())"},
    {1, kPairs, kPairs, "aggregate::<$l>(|(k, v)| (sum(k), max(v)))"},
    {1, kPairs, kPairs, "reduce_keyed::<$l>(|a, b| a.min(b))"},
    {2, kPairs, kPairs, "reduce_keyed(|a, b| a + b)"},
    {1, kPairs, kPairs, "fold_keyed::<$l>(|| 1, |n, v| n + v.abs())"},
    {1, kPairs, kPairs, "map(|(k, _)| (k, 1)) -> reduce_keyed::<$l>(|a, b| a + b)"},
    {1, kPairs, kPairs, "fold_keyed::<$l>(|| Set::new(), |seen, v| { seen.insert(v); }) -> map(|(k, seen)| (k, seen.len()))"},
    {3, kPairs, kPairs, "aggregate_keyed::<$l>(|_| count()) -> filter(|(_, n)| n >= 2) -> map(|(k, _)| (k, 0))"},
    {5, kPairs, kPairs, "filter(|(_, n)| n >= 2) -> map(|(k, _)| (k, 0))"},
    {2, kPairs, kPairs, "filter_map(|(k, n)| if n > 1 { None } else { Some((k, 0)) })"},
    {1, kPairs, kPairs, "filter(|(_, n)| n == 2) -> map(|(k, _)| (k, 0))"},
    {2, kPairs, kPairs, "map(|(k, v)| (k, if v == 0 { None } else { Some(v) })) -> upsert()"},
    {1, kPairs, kPairs, "tumbling(2ms, 0ms, |v| Timestamp::from_millis(v), |v| count()) -> map(|(k, t, n)| (k + t.to_millis(), n))"},
    {1, kPairs, kPairs, "sessions(2ms, 0ms, |v| Timestamp::from_millis(v), |v| count()) -> map(|(k, t, n)| (k + t.to_millis(), n))"},
    {1, kPairs, kPairs, "$o = tumbling(2ms, 0ms, |v| Timestamp::from_millis(v), |v| count()) -> map(|(k, _, n)| (k, n));"
                        " $a -> [rows]$o; $b -> map(|(_, t)| Timestamp::from_millis(t)) -> [watermark]$o;"},
    {1, kPairs, kPairs, "hopping(2ms, 1ms, 0ms, |v| Timestamp::from_millis(v), |v| count()) -> map(|(_, t, n)| (t, n))"
                        " -> reduce_keyed(|a, b| a + b) -> map(|(t, n)| (t.to_millis(), n))"},
    {7, kPairs, kPairs, "$o = union(); $a -> $o; $b -> $o;"},
    {2, kPairs, kPairs, "$o = chain(); $a -> [0]$o; $b -> [1]$o;"},
    {7, kPairs, kPairs, "$o = join::<$l, $l>() -> map(|(_, pair)| pair); $a -> [0]$o; $b -> [1]$o;"},
    {2, kPairs, kPairs, "$o = join_multiset::<$l, $l>() -> map(|(k, (v, w))| (k, v + w)); $b -> [0]$o; $a -> [1]$o;"},
    {1, kPairs, kPairs, "$o = cross_join::<$l, $l>() -> map(|((k, _), (_, w))| (k, w)); $a -> [0]$o; $b -> [1]$o;"},
    {4, kPairs, kPairs, "$o = difference::<$l, $l>(); $a -> [pos]$o; $b -> [neg]$o;"},
    {3, kPairs, kPairs, "$o = anti_join::<$l, $l>(); $b -> [pos]$o; $a -> map(|(_, v)| v) -> [neg]$o;"},
    {1, kPairs, kPairs, "$o = zip::<$l, $l>() -> map(|((k, _), (_, w))| (k, w)); $a -> [0]$o; $b -> [1]$o;"},
    {1, kPairs, kPairs, "$o = align(|(_, t)| t); $a -> [0]$o; $b -> [1]$o;"},
    {1, kPairs, kPairs, "$o = asof_join::<$l, $l>(|t| t, |t| t / 2) -> map(|(k, (_, w))| (k, w.unwrap_or(-1))); $a -> [0]$o; $b -> [1]$o;"},
    {1, kPairs, kPairs, "$o = persist_until(|(_, t)| t); $a -> [items]$o; $b -> map(|(k, _)| k) -> [clock]$o;"},
    {3, kPairs, kPairs, "$o = union() -> unique::<$l>(); $a -> $o; $o -> map(|(k, v)| (v, k)) -> [0]$o_step; $b -> [1]$o_step;"
                        " $o_step = join::<$l, $l>() -> map(|(_, pair)| pair) -> $o;"},
    {1, kPairs, kPairs, "$o = union() -> unique::<$l>(); $a -> $o; $o -> filter(|(_, v)| v < 2) -> map(|(k, v)| (k, v + 1)) -> defer_tick() -> $o;"},
    {1, kPairs, kPairs, "$o = union() -> reduce_keyed(|a, b| a + b); $a -> $o; $o -> filter(|(_, v)| v > 1) -> map(|(k, v)| (k, v / 2)) -> defer_tick() -> $o;"},
    {1, kPairs, kPairs, "$o = union() -> unique(); $a -> $o; $o -> defer_tick_lazy() -> $o;"},

    // These floats are positive, so that nothing cancels, and inexact, so that each order of adding
    // rounds in its own way. hash() turns the last bit into a difference that no one can miss.
    {22, kPairs, kFloats, "map(|(k, v)| (k % 2, (v.abs() % 7 + 1) as f64 / 7.1))"},
    {3, kFloats, kFloats, "reduce_keyed::<$l>(|a, b| a + b)"},
    {1, kFloats, kFloats, "fold_keyed::<$l>(|| 0.1, |a, x| a + x * x)"},
    {1, kFloats, kFloats, "reduce_keyed::<$l>(|a, b| a * b) -> map(|(k, x)| (k, x + 0.5))"},
    {1, kFloats, kFloats, "fold::<$l>(|| Map::new(), |sums, (k, x)| { *sums.entry(k).or_insert(0.0) += x; }) -> flatten()"},
    {2, kFloats, kFloats, "aggregate_keyed::<$l>(|x| sum(x))"},
    {1, kFloats, kFloats, "aggregate_keyed::<$l>(|x| mean(x) + variance(x))"},
    {1, kFloats, kFloats, "reduce_keyed::<$l>(|a, b| a.max(b))"},
    {1, kFloats, kFloats, "seal::<$l>()"},
    {1, kFloats, kFloats, "unpersist()"},
    {1, kFloats, kFloats, "$o = join_multiset::<$l, $l>() -> map(|(_, (x, v))| (v % 2, x * 0.7)); $a -> [0]$o; $b -> [1]$o;"},
    {3, kFloats, kPairs, "aggregate_keyed::<$l>(|x| sum(x)) -> map(|(k, x)| (k, x.hash() % 5))"},
    {3, kFloats, kPairs, "map(|(k, x)| (k, (x * 1e16 % 5.0) as i64))"},
    {2, kFloats, kPairs, "filter(|(_, x)| x.hash() % 2 == 0) -> map(|(k, _)| (k, 0))"},
    {1, kFloats, kPairs, "filter(|(_, x)| x >= 6.0 / 7.1) -> map(|(k, _)| (k, 0))"},
    {1, kFloats, kPairs, "map(|(k, x)| (x, k)) -> aggregate_keyed::<$l>(|_| count()) -> map(|(_, n)| (0, n))"},
    {1, kFloats, kPairs, "fold_keyed::<$l>(|| (0.0, 0), |(a, _), x| (a + x, (a + x).hash() % 5)) -> map(|(k, (_, h))| (k, h))"},

    {6, kPairs, kChanges, "changes()"},
    {3, kPairs, kChanges, "map(|(k, v)| ((k, 0), v % 3 - 1))"},
    {1, kPairs, kChanges, "map(|(k, v)| ((k, 0), v.abs(), 1 - k % 2 * 2)) -> timeline() -> unique() -> changes() -> map(|((k, _), t, d)| ((k, t), d))"},
    {1, kPairs, kPairs, "$o = as_of() -> map(|(t, k)| (k, t)); $a -> map(|(k, v)| (k, v.abs(), 1)) -> [updates]$o; $b -> map(|(_, t)| t.abs()) -> [times]$o;"},
    {8, kChanges, kPairs, "integrate()"},
    {2, kChanges, kChanges, "map(|((k, v), d)| ((v, k % 2), d))"},
    {1, kChanges, kChanges, "filter(|(_, d)| d > 0)"},
    {1, kChanges, kChanges, "defer_tick()"},
    {1, kChanges, kChanges, "$o = union(); $a -> $o; $b -> $o;", kChanges},
    {1, kChanges, kPairs, "map(|(pair, _)| pair)"},

    {5, kPairs, kSets, "map(|(k, v)| (k, SetUnion::of(v))) -> lattice_merge_keyed::<$l>()"},
    {3, kPairs, kMaxima, "map(|(k, v)| (k, Max::new(v))) -> lattice_merge_keyed::<$l>()"},
    {2, kSets, kSets, "lattice_merge_keyed::<$l>()"},
    {2, kSets, kSets, "unpersist()"},
    {1, kSets, kSets, "persist()"},
    {1, kSets, kSets, "map(|(k, s)| (k % 2, s))"},
    {1, kSets, kSets, "map(|(_, s)| s) -> delta() -> map(|s| (0, s))"},
    {1, kSets, kPairs, "map(|(_, s)| s) -> delta_to_atoms() -> flat_map(|s| s.reveal()) -> map(|v| (0, v))"},
    {1, kSets, kSets, "$o = join::<$l, $l>() -> map(|(_, (s, v))| (v, s)); $a -> [0]$o; $b -> [1]$o;"},
    {1, kSets, kSets, "$o = union(); $a -> $o; $b -> $o;", kSets},
    {2, kSets, kMaxima, "map(|(k, s)| (k, s.size()))"},
    {3, kSets, kPairs, "filter(|(_, s)| s.size().at_least(2)) -> map(|(k, _)| (k, 0))"},
    {2, kSets, kPairs, "map(|(k, s)| (k, s.reveal().len()))"},
    {1, kMaxima, kMaxima, "lattice_merge_keyed::<$l>()"},
    {1, kMaxima, kMaxima, "unpersist()"},
    {1, kMaxima, kMaxima, "seal()"},
    {1, kMaxima, kMaxima, "$o = union() -> lattice_merge_keyed::<$l>(); $a -> $o; $o -> [0]$o_step; $b -> [1]$o_step;"
                          " $o_step = join::<$l, $l>() -> map(|(_, (m, to))| (to, m)) -> $o;"},
    {2, kMaxima, kPairs, "filter(|(_, m)| m.at_least(1)) -> map(|(k, _)| (k, 0))"},
    {1, kMaxima, kPairs, "filter(|(_, m)| !m.at_least(2)) -> map(|(k, _)| (k, 0))"},
    {1, kMaxima, kPairs, "map(|(k, m)| (k, m.reveal()))"},
};
// clang-format on

class RacyBuilder {
 public:
  explicit RacyBuilder(uint64_t seed) : dice_(seed), static_percent_(30 + 20 * dice_.below(4)) {}

  std::string build() && {
    add_source();
    for (size_t steps = 1 + dice_.below(5); steps > 0; --steps) add_step();
    for (const Stream& stream : streams_) {
      if (!stream.read) text_ += fmt::format("output out_{0};\n{0} -> out_{0};\n", stream.name);
    }
    return std::move(text_);
  }

 private:
  struct Stream {
    std::string name;
    Items items;
    bool read = false;
  };

  std::string declare(Items items) {
    return streams_.emplace_back(Stream{fmt::format("s{}", streams_.size()), items}).name;
  }

  size_t add_source() {
    const std::string name = declare(kPairs);
    const size_t kind = dice_.below(20);
    if (kind < 2) {
      text_ += fmt::format("{} = {}_iter([(0, 1), (1, 2), (2, 2)]);\n", name,
                           kind == 0 ? "source" : "repeat");
    } else {
      if (dice_.percent(35)) text_ += "#[ordered] ";
      if (dice_.percent(25)) text_ += "#[at_least_once] ";
      text_ += fmt::format("input in_{0}: (i64, i64);\n{0} = source_{1}(in_{0});\n", name,
                           kind < 6 ? "batch" : "stream");
    }
    return streams_.size() - 1;
  }

  size_t pick_stream(Items items) {
    if (items == kPairs && dice_.percent(55)) return add_source();
    std::vector<size_t> fitting;
    for (size_t i = 0; i < streams_.size(); ++i) {
      if (streams_[i].items == items) fitting.push_back(i);
    }
    return dice_.pick(fitting);
  }

  void add_step() {
    const size_t a = dice_.percent(80) ? streams_.size() - 1 : dice_.below(streams_.size());
    std::vector<const Rule*> fitting;
    for (const Rule& rule : kRules) {
      if (rule.from == streams_[a].items)
        fitting.insert(fitting.end(), static_cast<size_t>(rule.weight), &rule);
    }
    const Rule& rule = *dice_.pick(fitting);
    std::string text(rule.text);
    if (text.find("$o") == std::string::npos) text = "$o = $a -> " + text + ";";
    const size_t b = text.find("$b") == std::string::npos ? a : pick_stream(rule.other);
    streams_[a].read = streams_[b].read = true;
    const std::string made = declare(rule.to);
    for (size_t at = 0; (at = text.find('$')) != std::string::npos;) {
      const char hole = text[at + 1];
      text.replace(at, 2,
                   hole == 'l'   ? (dice_.percent(static_percent_) ? "'static" : "'tick")
                   : hole == 'o' ? made
                                 : streams_[hole == 'a' ? a : b].name);
    }
    text_ += text + "\n";
  }

  simulation::Dice dice_;
  size_t static_percent_;
  std::vector<Stream> streams_;
  std::string text_;
};

}  // namespace

std::string racy_program(uint64_t seed) { return RacyBuilder(seed).build(); }

}  // namespace hfc
