// The order in which a cycle passes on its keys' new values of a Min or a Max.
//
// Passing all on in each round can improve every key once per round, which is quadratic on a chain.
// Passing on only the best never does, as in Dijkstra's method, but gives up working in blocks. So
// the best go first, and others with them for as long as at most half of all work was in vain.
// Where values get better along a path, the best-first order can be the worst, and is given up.
#pragma once

#include "hf/state/groups.h"
#include "hf/state/heap.h"
#include "hf/values/lattices.h"

namespace hf {

template <class L>
class BestFirst {
 public:
  // The key of this number has a new value.
  void offer(u32 id) {
    if (id >= keys_.size()) keys_.extend(id + kBlock - keys_.size());
    waiting_ += !std::exchange(keys_[id].waits, true);
    offered_.push(id);
  }
  bool holds_back() const { return waiting_ != 0; }

  // Calls give(id) for the keys whose turn has come.
  template <class ValueOf, class Give>
  void release(const ValueOf& value_of, const Give& give) {
    const auto take = [&](u32 id) {
      if (!std::exchange(keys_[id].waits, false)) return;
      if (!std::exchange(keys_[id].given, true)) given_.push(id);
      --waiting_;
      ++gifts_;
      give(id);
    };
    const size_t allowed = 2 * given_.size() + kSlack, before = gifts_;
    if (waiting_ == 0 || gifts_ + waiting_ <= allowed || gifts_ > 3 * allowed) {
      for (const auto& entry : heap_) take(entry._1);
      for (const u32 id : offered_) take(id);
    } else {
      for (const u32 id : offered_) {
        const Rank rank = {value_of(id)};
        level_.has_value() && !hf::less(*level_, rank) ? take(id) : heap_.push(rank, id);
      }
      while (gifts_ == before) {
        level_ = some(heap_.top()._0);
        while (!heap_.empty() && !hf::less(*level_, heap_.top()._0)) take(heap_.pop()._1);
      }
      while (gifts_ < allowed && waiting_ != 0) take(heap_.pop()._1);
    }
    offered_.clear();
    if (waiting_ == 0) heap_.clear();
  }

  void end_tick() {
    for (const u32 id : given_) keys_[id].given = false;
    given_.clear();
    gifts_ = 0;
    level_ = {};
  }

 private:
  static constexpr size_t kSlack = tuned(16, 0);

  // Better values are less.
  struct Rank {
    L best;
    int compare(const Rank& other) const {
      const int order = hf::compare(best.value, other.best.value);
      return std::is_same_v<L, Min<decltype(L::value)>> ? order : -order;
    }
  };
  struct Key {
    bool waits, given;
  };

  Array<Key> keys_;
  Array<u32> offered_, given_;
  Heap<Rank, u32> heap_;  // It may also have keys that no longer wait.
  Option<Rank> level_;    // Of the latest that went because they were the best.
  size_t waiting_ = 0, gifts_ = 0;
};

// A merge of Min or Max values inside a cycle that only adds.
template <class K, class L>
class BestFirstGroups : public TrackedGroups<K, L, One, L, L> {
  using Base = TrackedGroups<K, L, One, L, L>;

 public:
  bool pending() const { return Base::pending() || order_.holds_back(); }
  BestFirst<L>& order() { return order_; }

  template <class ResultOf, class Changed>
  void flush(const ResultOf& result, const Changed& changed) {
    const Table<K, L>& groups = this->groups_;
    Base::flush(result, [&](const K& key, const auto&...) { order_.offer(groups.id_of(key)); });
    order_.release([&](u32 id) { return groups[id]; },
                   [&](u32 id) { changed(groups.key(id), Option<L>(), some(groups[id])); });
  }

 private:
  BestFirst<L> order_;
};

}  // namespace hf
