// An asof_join() whose left rows stay. A new right row corrects just those between its time and the
// next one's.
#pragma once

#include "hf/ordered/interval_trees.h"
#include "hf/state/counts.h"
#include "hf/values/collections.h"

namespace hf {

template <class K, class Time, class A, class B>
class LiveAsofJoin {
 public:
  explicit LiveAsofJoin(Site site) : changes_(site) {}

  void push_left(const K& key, const Time& time, const A& value, i64 diff) {
    if (changes_.push({key, time, value}, diff)) changes_.absorb();
  }
  void push_right(const K& key, const Time& time, const B& value) {
    arrived_.push(key, time, value);
  }

  // Once the tick's rows are in: calls emit(key, left value, right value, difference).
  template <class Emit>
  void run(const Emit& emit) {
    const auto apply = [&](const Tuple<K, Time, A>& row, i64 diff) {
      Group& group = group_of(row._0);
      group.unsorted.push(row._1, row._2, diff);
      emit(row._0, row._2, group.at(row._1), diff);
      if (diff > 0) return;
      sort(group);
      if (group.root == 0 && group.right.empty()) groups_.erase(row._0);
    };
    changes_.release(Phase::Delete, apply);
    take_right(emit);
    changes_.release(Phase::Insert, apply);
  }

  size_t bytes() const {
    size_t total = groups_.bytes() + left_.bytes();
    for (const Pair<K, Group>& group : groups_.entries()) {
      total += group._1.unsorted.bytes() + group._1.right.size() * sizeof(Pair<Time, B>);
    }
    return total;
  }

  void checkpoint(Stores& stores) {
    const auto list_left = [&](auto put) {
      for (const Pair<K, Group>& group : groups_.entries()) {
        left_.for_each_overlapping(group._1.root, {}, [&](const When& when, const A& value, i64 n) {
          put(group._0, *when.low, value, n);
        });
        for (const Change& row : group._1.unsorted) put(group._0, row._0, row._1, row._2);
      }
    };
    stores.rows("", Schema<K, Time, A, i64>{"key, time, value, count"}, list_left,
                [&](const K& key, const auto&... row) { group_of(key).unsorted.push(row...); });
    const auto list_right = [&](auto put) {
      for (const Pair<K, Group>& group : groups_.entries()) {
        for (const Pair<Time, B>& row : group._1.right) put(group._0, row._0, row._1);
      }
    };
    stores.rows("right", Schema<K, Time, B>{"key, time, value"}, list_right,
                [&](const K& key, const auto&... row) { group_of(key).right.insert(row...); });
  }

 private:
  using When = Interval<Time, Unit>;
  using Change = Tuple<Time, A, i64>;

  // Left rows are put in order only once a correction needs that.
  struct Group {
    u32 root;
    Array<Change> unsorted;
    Map<Time, B> right;

    Option<B> at(const Time& time) const {
      const Pair<Time, B>* latest = right.around(time).at_most;
      return latest ? some(latest->_1) : Option<B>();
    }
  };

  Group& group_of(const K& key) { return groups_[groups_.add(key).id]; }

  void sort(Group& group) {
    for (const Change& row : Array<Change>(std::move(group.unsorted))) {
      left_.adjust(group.root, {some(row._0), {}}, row._1, row._2);
    }
  }

  // Each left row goes from its old result straight to its new one.
  template <class Emit>
  void take_right(const Emit& emit) {
    for (const Tuple<K, Time, B>& row : arrived_) {
      Group& group = group_of(row._0);
      sort(group);
      if (group.root != 0) outdated_[outdated_.add({row._0, row._1}).id] = group.at(row._1);
    }
    for (const Tuple<K, Time, B>& row : arrived_) group_of(row._0).right.insert(row._1, row._2);
    for (const auto& entry : outdated_.entries()) correct(entry._0._0, entry._0._1, entry._1, emit);
    arrived_.clear();
    outdated_.clear();
  }

  template <class Emit>
  void correct(const K& key, const Time& from, const Option<B>& before, const Emit& emit) {
    const Group& group = group_of(key);
    const Option<B> after = group.at(from);
    if (hf::equal(before, after)) return;
    const Pair<Time, B>* next = group.right.around(from).above;
    const auto place = [&](const When& when) {
      return hf::less(*when.low, from) ? -1 : int{next && !hf::less(*when.low, next->_0)};
    };
    left_.for_each_within(group.root, place, [&](const When&, const A& value, i64 count) {
      emit(key, value, before, wrapping_negate(count));
      emit(key, value, after, count);
    });
  }

  Counts<Tuple<K, Time, A>> changes_;
  Array<Tuple<K, Time, B>> arrived_;
  Table<K, Group> groups_;
  IntervalTrees<Time, Unit, A> left_;
  Table<Pair<K, Time>, Option<B>> outdated_;  // What held at each time of a new right row.
};

}  // namespace hf
