// Accumulators for rows that may also leave: add(x, weight). No row's count is negative when a
// result is asked for. Counts, integer sums, any() and all() take weights as they are, and exact.h
// has the float sums.
#pragma once

#include "hf/analytics/exact.h"
#include "hf/analytics/multiset.h"

namespace hf::agg {

// Merges two structs of accumulators. The first counts the rows.
template <class State>
void merge_balances(State& into, const State& other, Site site) {
  const auto first = [](const Count& count, const auto&...) { return count; };
  into.fields(first).add(other.fields(first).rows, site);  // On a copy, for its check.
  merge(into, other);
}

// Serves min, max, top, bottom and count_distinct of one expression.
template <class T>
struct Values {
  Multiset<T> values;
  HF_FIELDS(values)

  void add(const T& x, i64 weight) { values.add(x, weight); }
  void merge(const Values& other) {
    other.values.for_each([&](const T& x, i64 count) { add(x, count); });
  }

  i64 distinct() const { return values.distinct(); }
  template <class End>
  Option<T> best() const {
    const auto* entry = std::is_same_v<End, Least> ? values.first() : values.last();
    return entry ? some(entry->_0) : Option<T>();
  }
  template <class End>
  Vec<T> best_few(i64 limit) const {
    constexpr bool kRising = std::is_same_v<End, Least>;
    Vec<T> best;
    for (const auto* entry = kRising ? values.first() : values.last(); entry && len(best) < limit;
         entry = kRising ? values.above(entry->_0) : values.below(entry->_0)) {
      for (i64 left = entry->_1; left > 0 && len(best) < limit; --left) best.push(entry->_0);
    }
    return best;
  }
};

// Keeps a finger on the middle value, which each row moves by a step.
struct MovingMedian {
  Multiset<f64> values;
  i64 rows;
  f64 middle;  // The value of row number (rows - 1) / 2.
  i64 rows_below;

  void add(auto x, i64 weight) { add_real(as_real(x), weight); }
  void add_real(f64 x, i64 weight);
  void merge(const MovingMedian& other);
  Option<f64> result() const;

  void encode(Bytes& out) const { values.encode(out); }
  void decode(Reader& in);
  static Shape shape() { return Multiset<f64>::shape(); }
};

}  // namespace hf::agg
