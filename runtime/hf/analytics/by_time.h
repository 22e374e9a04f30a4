// The operators that relate two streams by time: align() and asof_join().
#pragma once

#include "hf/analytics/deque.h"
#include "hf/analytics/multiset.h"
#include "hf/exchange/stages.h"
#include "hf/state/table.h"
#include "hf/values/collections.h"

namespace hf {

template <class T, class Time>
class Align {
 public:
  // Calls emit(item) for each item whose turn has come.
  template <class Emit>
  void push(size_t side, Time time, const T& item, const Emit& emit) {
    waiting_[side].push({std::move(time), item});
    while (!waiting_[0].empty() && !waiting_[1].empty()) {
      release(hf::less(waiting_[1].front()._0, waiting_[0].front()._0), emit);
    }
  }
  // For when the other side has ended.
  template <class Emit>
  void drain(size_t side, const Emit& emit) {
    while (!waiting_[side].empty()) release(side, emit);
  }

  size_t bytes() const { return (waiting_[0].size() + waiting_[1].size()) * sizeof(Pair<Time, T>); }
  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const bool right : {false, true}) {
        for (const Pair<Time, T>& entry : waiting_[right]) put(right, entry._0, entry._1);
      }
    };
    stores.rows("", Schema<bool, Time, T>{"right, time, item"}, list,
                [&](bool right, const Time& time, const T& item) {
                  waiting_[right].push({time, item});
                });
  }

 private:
  template <class Emit>
  void release(size_t side, const Emit& emit) {
    emit(waiting_[side].front()._1);
    waiting_[side].pop_front();
  }

  Deque<Pair<Time, T>> waiting_[2];
};

// The right side of an asof_join.
template <class K, class Time, class T>
class AsofIndex {
 public:
  void push(const K& key, Time time, const T& item) {
    History& history = histories_[histories_.add(key).id];
    Vec<Entry>& in_order = history.in_order;
    const int order = in_order.empty() ? 1 : hf::compare(time, in_order.last()->_0);
    if (order < 0) {
      history.stragglers.insert(std::move(time), item);
      return;
    }
    if (order == 0) in_order.pop();
    in_order.push({std::move(time), item});
  }

  // The key's item with the greatest time not after this one; of equals, the last to come.
  Option<T> find(const K& key, const Time& time) const {
    const u32 id = histories_.find(key);
    if (id == kMissing) return {};
    const History& history = histories_[id];
    const size_t count = agg::partition_point(
        history.in_order, [&](const Entry& entry) { return !hf::less(time, entry._0); });
    const Entry* best = history.stragglers.around(time).at_most;
    if (count > 0 && (!best || hf::less(best->_0, history.in_order[count - 1]._0))) {
      best = &history.in_order[count - 1];
    }
    return best ? some(best->_1) : Option<T>();
  }

  // See skew/copies.h.
  size_t count_under(const K& key, size_t /*most*/) const {
    const u32 id = histories_.find(key);
    return id == kMissing ? 0 : histories_[id].size();
  }
  void pack_copy(const K& key, Bytes& out) const {
    out.put(count_under(key, SIZE_MAX));
    if (const u32 id = histories_.find(key); id != kMissing)
      histories_[id].for_each([&](const Entry& entry) { pack(out, entry); });
  }
  void add_copy(const K& key, Reader in) {
    for (auto left = in.get<size_t>(); left > 0; --left) {
      const auto entry = unpacked<Entry>(in);
      push(key, entry._0, entry._1);
    }
  }
  void drop_copies(Span<Pair<K, Unit>> keys) {
    for (const Pair<K, Unit>& key : keys) histories_.erase(key._0);
  }

  void clear() { histories_.clear(); }
  size_t bytes() const {
    size_t items = 0;
    for (const auto& entry : histories_.entries()) items += entry._1.size();
    return histories_.bytes() + items * sizeof(Entry);
  }
  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const Pair<K, History>& key : histories_.entries()) {
        key._1.for_each([&](const Entry& entry) { put(key._0, entry._0, entry._1); });
      }
    };
    stores.rows("", Schema<K, Time, T>{"key, time, value"}, list,
                [&](const auto&... row) { push(row...); });
  }

 private:
  using Entry = Pair<Time, T>;

  // Items mostly come in order of time, and are then appended. A straggler always came after any
  // item of the same time that is in order.
  struct History {
    Vec<Entry> in_order;
    Map<Time, T> stragglers;

    size_t size() const { return in_order.size() + stragglers.size(); }
    // In an order in which push() restores it.
    void for_each(const auto& visit) const {
      for (const Entry& entry : in_order) visit(entry);
      for (const Entry& entry : stragglers) visit(entry);
    }
  };

  Table<K, History> histories_;
};

}  // namespace hf
