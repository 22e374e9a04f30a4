// as_of(): a multiset at any time that is asked for. Where times have one coordinate, an index has
// the stretches of time in which each item is there, and an answer costs only for its own items.
#pragma once

#include "hf/ordered/interval_trees.h"
#include "hf/timeline/timed_rows.h"
#include "hf/values/sort.h"

namespace hf {

template <class T, class Time, size_t N>
class AsOf {
 public:
  explicit AsOf(Site site) : site_(site) {}

  void update(const T& item, const Time& time, i64 diff) {
    const u32 id = items_.add(item).id;
    if (id < is_indexed_.size() && is_indexed_[id]) {
      index(id, -1);
      outdated_.push(id);
    }
    history_.add(items_[id], {}, {to_point<N>(time, site_), diff}, site_);
  }
  void ask(const Time& time) { asked_.push(time); }

  // Calls emit(time, item).
  template <class Emit>
  void run(const Emit& emit) {
    for (const Time& time : asked_) {
      const Point<N> point = to_point<N>(time, site_);
      N == 1 && ++questions_ > kFewQuestions ? look_up(point.at[0]) : add_up(point);
      for (const Pair<u32, i64>& item : answer_) {
        for (i64 left = item._1; left > 0; --left) emit(time, items_.key(item._0));
      }
      answer_.clear();
    }
    asked_.clear();
  }

  size_t bytes() const { return items_.bytes() + history_.bytes() + stretches_.bytes(); }
  // An item whose updates have all cancelled keeps its place in the order, by a difference of zero.
  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const Pair<T, List>& entry : items_.entries()) {
        if (entry._1.size == 0) put(entry._0, Timed<N>{});
        history_.for_each_stored(entry._1,
                                 [&](Unit, const Timed<N>& weight) { put(entry._0, weight); });
      }
    };
    stores.rows("", Schema<T, Timed<N>>{"item, weight"}, list,
                [&](const T& item, const Timed<N>& weight) {
                  history_.add(items_[items_.add(item).id], {}, weight, site_);
                });
  }

 private:
  static constexpr size_t kFewQuestions = 1;  // One is answered sooner without the index.

  void add_up(const Point<N>& time) {
    for (u32 id = 0; id < items_.size(); ++id) {
      i64 sum = 0;
      history_.for_each(items_[id], [&](Unit, const Timed<N>& weight) {
        if (weight.time.precedes(time)) sum = add_counts(sum, weight.diff, site_);
      });
      if (sum > 0) answer_.push(id, sum);
    }
  }

  // It gives the items in the same order as add_up().
  void look_up(i64 time) {
    while (is_indexed_.size() < items_.size())
      outdated_.push(static_cast<u32>(is_indexed_.extend(1)));
    while (!outdated_.empty()) index(outdated_.pop(), 1);
    stretches_.for_each_overlapping(root_, {some(time), some(time)},
                                    [&](const auto&, u32 id, i64 sum) { answer_.push(id, sum); });
    sort_pairs(answer_);
  }

  // Adds an item's stretches to the index, or takes them out.
  void index(u32 id, i64 sign) {
    Array<Pair<i64, i64>> updates;
    history_.for_each(items_[id], [&](Unit, const Timed<N>& weight) {
      updates.push(weight.time.at[0], weight.diff);
    });
    sort_pairs(updates);
    i64 sum = 0;
    for (size_t i = 0; i < updates.size(); ++i) {
      sum = add_counts(sum, updates[i]._1, site_);
      const Option<i64> last = i + 1 < updates.size() ? some(updates[i + 1]._0 - 1) : Option<i64>();
      if (sum > 0) stretches_.adjust(root_, {some(updates[i]._0), last}, id, sign * sum);
    }
    is_indexed_[id] = sign > 0;
  }

  static void sort_pairs(auto& pairs) {
    hf::stable_sort(pairs.begin(), pairs.size(),
                    [](const auto& a, const auto& b) { return a._0 < b._0; });
  }

  Site site_;
  Table<T, List> items_;
  TimedRows<Unit, N> history_;
  Array<Time> asked_;
  Array<Pair<u32, i64>> answer_;  // Items by number, and how often each is there.

  size_t questions_ = 0;
  IntervalTrees<i64, i64, u32> stretches_;
  u32 root_ = 0;
  Array<bool> is_indexed_;
  Array<u32> outdated_;
};

}  // namespace hf
