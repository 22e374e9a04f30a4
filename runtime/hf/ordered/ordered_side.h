// A side of a join (join_sides.h) whose rows the other side looks up by an inequality.
//
// `Bounds` gives each row's Interval, and only rows whose intervals overlap can pass the join's
// conditions. Those are still tested, so a lookup may visit more rows. It visits all of a short
// list, and a long list gets an index only once it is searched often: a batch job that searches
// each list once pays nothing.
#pragma once

#include "hf/ordered/interval_trees.h"
#include "hf/state/join_sides.h"

namespace hf {

// An end that cannot be computed is open, so the row meets all others and fails as written.
template <class Compute>
auto interval_end(const Compute& compute) -> Option<decltype(compute())> {
  try {
    return some(compute());
  } catch (const Error&) {
    return {};
  }
}

// `Threshold` says that the side's values show in no result, and in just one inequality.
template <class Side, class Bounds, bool Threshold>
class Ordered : public Side {
  using V = typename Side::Value;
  using Low = typename Bounds::Low;
  using High = typename Bounds::High;
  using Query = Interval<High, Low>;

 public:
  using Weight = typename Side::Weight;
  static constexpr bool kThreshold = Threshold;

  struct Head : List {
    mutable u32 root;
    mutable u32 searches;  // kIndexed once `root` is kept up.
  };

  // Rows that have outlasted a tick are always searched by index. So the order of the results does
  // not depend on whether the program was restarted.
  void start_tick(Bounds given, bool has_old_rows) {
    bounds = given;
    has_old_rows_ = has_old_rows;
  }

  void apply(Head& head, const V& value, Weight weight, Site site, const auto& changed) {
    Side::apply(head, value, weight, site, [&](Weight change) {
      if (head.searches == kIndexed) index(head, value, change);
      changed(change);
    });
  }

  // Calls visit(value, weight) for at least the rows that overlap query().
  void for_each_overlapping(const Head& head, const auto& query, const auto& visit) const {
    if (!uses_index(head)) return this->for_each(head, visit);
    trees_.for_each_overlapping(head.root, query(), with_weights(visit));
  }

  // The same for the rows that overlap just one of two queries, which have one end each.
  void for_each_between(const Head& head, const Query& a, const Query& b, const auto& visit) const {
    const auto has_end = [](const Query& query) {
      return query.low.has_value() || query.high.has_value();
    };
    if (!has_end(a) || !has_end(b) || !uses_index(head)) return this->for_each(head, visit);
    Interval<Low, High> from = {a.high, a.low}, to = {b.high, b.low};
    if (hf::less(to, from)) std::swap(from, to);
    const auto place = [&](const Interval<Low, High>& ends) {
      return hf::less(ends, from) ? -1 : int{hf::less(to, ends)};
    };
    trees_.for_each_within(head.root, place, with_weights(visit));
  }

  void release(Head& head) {
    trees_.release(head.root);
    head.searches = 0;
    Side::release(head);
  }
  void clear() {
    trees_.clear();
    Side::clear();
  }
  size_t bytes() const { return Side::bytes() + trees_.bytes(); }

  Bounds bounds = {};

 private:
  static constexpr u32 kIndexed = ~u32{0};
  static constexpr size_t kLongestSearched = tuned(32, 1), kFewSearches = tuned(8, 1);

  void index(const Head& head, const V& value, One) const { index(head, value, 1); }
  void index(const Head& head, const V& value, i64 diff) const {
    trees_.adjust(head.root, bounds(value), value, diff);
  }

  bool uses_index(const Head& head) const {
    if (this->size(head) <= kLongestSearched) return false;
    if (head.searches == kIndexed) return true;
    if (!has_old_rows_ && ++head.searches <= kFewSearches) return false;
    this->for_each(head, [&](const V& value, Weight weight) { index(head, value, weight); });
    head.searches = kIndexed;
    return true;
  }

  static auto with_weights(const auto& visit) {
    return [&visit](const Interval<Low, High>&, const V& value, i64 count) {
      if constexpr (std::is_same_v<Weight, One>) {
        for (; count > 0; --count) visit(value, One{});
      } else {
        visit(value, count);
      }
    };
  }

  mutable IntervalTrees<Low, High, V> trees_;
  bool has_old_rows_ = false;
};

template <class V, class Bounds>
struct Ordered<Probes<V>, Bounds, false> : Probes<V> {
  void start_tick(Bounds given, bool) { bounds = given; }
  static void for_each_overlapping(Unit, const auto&, const auto&) {}

  Bounds bounds = {};
};

}  // namespace hf
