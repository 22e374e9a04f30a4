// The accumulators of the built-in aggregates, for rows that only arrive.
//
// Each has add(x), result(), and merge(other), which joins the states of two spans of time or two
// stretches of a file. Each is a record, all zeros when it has seen nothing. result() gives an
// Option where there is no value on nothing.
//
// A checkpoint holds an accumulator's fields. One whose fields must agree with each other, or say
// where something lies, instead has an encode(), decode() and shape() for the values that it stands
// for. Counts wrap around, since any may have been loaded.
#pragma once

#include "hf/values/builtins.h"

namespace hf::agg {

// Merges two structs of accumulators.
template <class State>
void merge(State& into, const State& other) {
  into.fields([&](auto&... xs) { other.fields([&](const auto&... ys) { (xs.merge(ys), ...); }); });
}

// Adds to the numbers by which a struct of accumulators knows the order of its rows.
template <class State>
void delay(State& state, u64 rows) {
  const auto each = [&](auto& accumulator) {
    if constexpr (requires { accumulator.delay(rows); }) accumulator.delay(rows);
  };
  state.fields([&](auto&... all) { (each(all), ...); });
}

inline f64 as_real(auto number) { return static_cast<f64>(units(number)); }

// A 128-bit integer that wraps around, in two words so that it needs no wider alignment.
struct Wide {
  u64 low;
  u64 high;
  HF_FIELDS(low, high)

  static Wide of(u128 value) { return {static_cast<u64>(value), static_cast<u64>(value >> 64)}; }
  i128 get() const { return static_cast<i128>(u128{high} << 64 | low); }
  void add(i128 more) { *this = of(static_cast<u128>(get()) + static_cast<u128>(more)); }
};

struct Count {
  i64 rows;
  HF_FIELDS(rows)

  void add() { rows = wrapping_add(rows, 1); }
  void add(i64 weight, Site site) {
    if (__builtin_add_overflow(rows, weight, &rows)) fail(site, "overflow in the count of rows");
  }
  void merge(const Count& other) { rows = wrapping_add(rows, other.rows); }
  i64 result() const { return rows; }
};

// Of integers or durations. Only the total need fit, whatever the order of the rows.
template <class T>
struct Sum {
  Wide total;
  HF_FIELDS(total)

  void add(T x, i64 weight = 1) { total.add(i128{units(x)} * weight); }
  void merge(const Sum& other) { total.add(other.total.get()); }
  T result(Site site) const { return checked<T>(total.get(), site); }
  f64 real() const { return static_cast<f64>(total.get()); }
};

template <int P, int S>
struct Sum<Decimal<P, S>> {
  decimal::Total total;
  HF_FIELDS(total)

  void add(Decimal<P, S> x) { total.add(x.units()); }
  void add(Decimal<P, S> x, i64 weight) { total.add(x.units(), weight); }
  void merge(const Sum& other) { total.merge(other.total); }
  Decimal<P, S> result(Site site) const { return Decimal<P, S>::checked(total.get(), site); }
};

template <>
struct Sum<f64> {
  f64 total;
  HF_FIELDS(total)

  void add(f64 x) { total += x; }
  void merge(const Sum& other) { total += other.total; }
  f64 result(Site) const { return total; }
  f64 real() const { return total; }
};

// Over any kind of sum. It takes weights if that does.
template <class Total>
struct Mean {
  Total total;
  i64 rows;
  HF_FIELDS(total, rows)

  void add(auto x) { total.add(x), rows = wrapping_add(rows, 1); }
  void add(auto x, i64 weight) { total.add(x, weight), rows = wrapping_add(rows, weight); }
  void merge(const Mean& other) { total.merge(other.total), rows = wrapping_add(rows, other.rows); }
  Option<f64> result() const { return rows ? some(total.real() / as_real(rows)) : Option<f64>(); }
};

// Welford's method, which a large mean cannot swamp, and Chan's for merging.
struct Variance {
  f64 rows;
  f64 mean;
  f64 squares;  // The sum of the squared distances from the mean.
  HF_FIELDS(rows, mean, squares)

  void add(auto number) {
    const f64 x = as_real(number);
    const f64 distance = x - mean;
    mean += distance / ++rows;
    squares += distance * (x - mean);
  }
  void merge(const Variance& other) {
    if (rows == 0 || other.rows == 0) {
      if (rows == 0) *this = other;
      return;
    }
    const f64 distance = other.mean - mean;
    const f64 share = other.rows / (rows + other.rows);
    squares += other.squares + distance * distance * rows * share;
    mean += distance * share;
    rows += other.rows;
  }
  Option<f64> result() const { return rows > 0 ? some(squares / rows) : Option<f64>(); }
};

inline Option<f64> root(const Option<f64>& variance) {
  return variance.has_value() ? some(hf::sqrt(*variance)) : variance;
}

// Which end of the order is wanted.
struct Least {
  static bool better(const auto& a, const auto& b) { return hf::less(a, b); }
};
struct Greatest {
  static bool better(const auto& a, const auto& b) { return hf::less(b, a); }
};

template <class T, class End>
struct Best {
  Option<T> best;
  HF_FIELDS(best)

  void add(const T& x) {
    if (!best.has_value() || End::better(x, *best)) best = some(x);
  }
  void merge(const Best& other) {
    if (other.best.has_value()) add(*other.best);
  }
  const Option<T>& result() const { return best; }
};

// any() counts the rows that are true, and all() those that are false.
template <bool kCounted>
struct Witnesses {
  i64 rows;
  HF_FIELDS(rows)

  void add(bool x, i64 weight = 1) { rows = wrapping_add(rows, x == kCounted ? weight : 0); }
  void merge(const Witnesses& other) { rows = wrapping_add(rows, other.rows); }
  bool result() const { return (rows > 0) == kCounted; }
};
using Any = Witnesses<true>;
using All = Witnesses<false>;

// These three merge only with the state of rows that all came later.
template <class T>
struct First {
  Option<T> first;
  HF_FIELDS(first)

  void add(const T& x) {
    if (!first.has_value()) first = some(x);
  }
  void merge(const First& later) {
    if (!first.has_value()) first = later.first;
  }
  const Option<T>& result() const { return first; }
};

template <class T>
struct Last {
  Option<T> last;
  HF_FIELDS(last)

  void add(const T& x) { last = some(x); }
  void merge(const Last& later) {
    if (later.last.has_value()) last = later.last;
  }
  const Option<T>& result() const { return last; }
};

template <class T>
struct Collect {
  Vec<T> all;
  HF_FIELDS(all)

  void add(const T& x) { all.push(x); }
  void merge(const Collect& later) {
    for (const T& x : later.all) all.push(x);
  }
  const Vec<T>& result() const { return all; }
};

// The rows of two windows may have come in any order, so windows number them. With Least this is
// first(), and with Greatest last().
template <class T, class End>
struct ByArrival {
  Best<Pair<u64, T>, End> numbered;
  HF_FIELDS(numbered)

  void add(const T& x, u64 arrival) { numbered.add({arrival, x}); }
  void merge(const ByArrival& other) { numbered.merge(other.numbered); }
  void delay(u64 rows) {
    if (numbered.best.has_value())
      numbered.best = some(Pair<u64, T>{numbered.best->_0 + rows, numbered.best->_1});
  }
  Option<T> result() const {
    return hf::map(numbered.result(), [](const Pair<u64, T>& row) { return row._1; });
  }
};

template <class T>
struct CollectByArrival {
  Vec<Pair<u64, T>> numbered;
  HF_FIELDS(numbered)

  void add(const T& x, u64 arrival) { numbered.push({arrival, x}); }
  void merge(const CollectByArrival& other) {
    for (const Pair<u64, T>& row : other.numbered) numbered.push(row);
  }
  void delay(u64 rows) {
    for (size_t i = 0; i < numbered.size(); ++i) numbered.edit()[i]._0 += rows;
  }
  Vec<T> result() const {
    Vec<Pair<u64, T>> sorted = numbered;
    sorted.sort();
    return hf::map(sorted, [](const Pair<u64, T>& row) { return row._1; });
  }
};

// A binary heap with the item nearest to `End` on top.
template <class T, class End>
struct Pile {
  Vec<T> items;

  void encode(Bytes& out) const { items.encode(out); }
  void decode(Reader& in) {
    items = {};
    for (const T& x : decoded<Vec<T>>(in)) push(x);
  }
  static Shape shape() { return shape_of<Vec<T>>(); }

  void push(const T& x) {
    items.push(x);
    T* heap = items.edit();
    for (size_t at = items.size() - 1; at > 0 && End::better(x, heap[(at - 1) / 2]);) {
      std::swap(heap[at], heap[(at - 1) / 2]);
      at = (at - 1) / 2;
    }
  }
  // Adds `x` and removes whatever is then on top.
  T exchange(T x) {
    if (items.empty() || !End::better(items[0], x)) return x;
    T* heap = items.edit();
    std::swap(heap[0], x);
    for (size_t at = 0, child = 1; child < items.size(); at = child, child = 2 * at + 1) {
      if (child + 1 < items.size() && End::better(heap[child + 1], heap[child])) ++child;
      if (!End::better(heap[child], heap[at])) break;
      std::swap(heap[at], heap[child]);
    }
    return x;
  }
};

// top() and bottom(): the best rows so far, with the worst of them at hand to be displaced.
template <class T, class End>
struct BestFew {
  Pile<T, std::conditional_t<std::is_same_v<End, Least>, Greatest, Least>> kept;
  i64 limit;
  HF_FIELDS(kept, limit)

  void add(const T& x, i64 most) {
    limit = most;
    if (len(kept.items) < limit) {
      kept.push(x);
    } else {
      kept.exchange(x);
    }
  }
  void merge(const BestFew& other) {
    for (const T& x : other.kept.items) add(x, other.limit);
  }
  Vec<T> result() const {
    Vec<T> best = kept.items;
    stable_sort(best.edit(), best.size(), [](const T& a, const T& b) { return End::better(a, b); });
    return best;
  }
};

inline f64 midpoint(f64 low, f64 high) { return low == high ? low : low / 2 + high / 2; }

// Rows are only gathered until someone asks. Then they go into two heaps, all at once if they are
// many, so one answer at the end costs O(n) and an answer after every row O(log n).
class Median {
 public:
  void add(auto x) { unsorted_.push(as_real(x)); }
  void merge(const Median& other);
  Option<f64> result() const;

  void encode(Bytes& out) const;
  void decode(Reader& in);
  static Shape shape() { return shape_of<Vec<f64>>(); }

 private:
  void halve_all() const;

  mutable Pile<f64, Greatest> lower_;  // It gets the odd row.
  mutable Pile<f64, Least> upper_;
  mutable Vec<f64> unsorted_;
};

// A hash set in one allocation, since most groups are small. It is at most half full.
template <class T>
class CountDistinct {
 public:
  void add(const T& x) {
    if (2 * count_ >= slots_.size()) grow();
    // A different hash at each size, or copying one set into another would pile up at its start.
    const size_t size = slots_.size();
    size_t at = mix(hf::hash(x), size) >> (64 - __builtin_ctzll(size));
    for (; slots_[at].has_value(); at = (at + 1) & (size - 1)) {
      if (hf::equal(*slots_[at], x)) return;
    }
    slots_.edit()[at] = some(x);
    ++count_;
  }
  void merge(const CountDistinct& other) { add_all(other.slots_); }
  i64 result() const { return static_cast<i64>(count_); }

  void encode(Bytes& out) const {
    out.put(static_cast<u32>(count_));
    for (const Option<T>& slot : slots_) {
      if (slot.has_value()) hf::encode(out, *slot);
    }
  }
  void decode(Reader& in) {
    *this = {};
    for (const T& x : decoded<Vec<T>>(in)) add(x);
  }
  static Shape shape() { return shape_of<Vec<T>>(); }

 private:
  void add_all(const Vec<Option<T>>& slots) {
    for (const Option<T>& slot : slots) {
      if (slot.has_value()) add(*slot);
    }
  }
  [[gnu::noinline]] void grow() {
    const Vec<Option<T>> old = std::move(slots_);
    const size_t size = old.empty() ? 4 : 2 * old.size();
    slots_.reserve(size);
    while (slots_.size() < size) slots_.push({});
    count_ = 0;
    add_all(old);
  }

  Vec<Option<T>> slots_;
  size_t count_ = 0;
};

}  // namespace hf::agg
