// Stands before one join, and holds back the rows for which a later join has no key yet.
//
// A row that has passed is never called back, so what has passed is every row with a key, and
// perhaps others. `emit(row[, weight])` must not run this operator.
#pragma once

#include "hf/state/inbox.h"
#include "hf/state/join_sides.h"

namespace hf {

template <class K, class T, class RowWeight, class KeyWeight>
class Sieve {
 public:
  explicit Sieve(Site site) : site_(site) {}

  // Each gives whether this is a good moment to take what was pushed.
  bool push_row(const K& key, const T& row, RowWeight weight = {}) {
    return new_rows_.push(key, row, weight);
  }
  bool push_key(const K& key, KeyWeight weight = {}) { return new_keys_.push(key, Unit{}, weight); }
  bool pending() const { return !new_rows_.empty() || !new_keys_.empty(); }

  // Takes the pushed keys, and releases the rows that waited for them.
  template <class Emit>
  void admit(const Emit& emit) {
    new_keys_.drain([&](Span<KeyUpdate> keys) {
      Found found[kBlock], waiting[kBlock];
      keys_.add_all(Keys<K>(keys), found);
      if (!waiting_.empty()) {
        waiting_.find_all(Keys<K>(keys), waiting);
        for (size_t i = 0; i < keys.size; ++i) {
          if (found[i].fresh && waiting[i].id != kMissing) release(waiting[i].id, emit);
        }
      }
      if constexpr (kCounts<KeyWeight>) {
        for (size_t i = 0; i < keys.size; ++i) {
          keys_[found[i].id] = add_counts(keys_[found[i].id], keys[i].weight, site_);
        }
        for (size_t i = 0; i < keys.size; ++i) {
          if (keys_[found[i].id] == 0) keys_.erase(keys[i].key);
        }
      }
    });
  }

  // Takes the pushed rows. Those without a key wait.
  template <class Emit>
  void sift(const Emit& emit) {
    take_rows(emit, [&](const RowUpdate& row) { hold(row, emit); });
  }
  // Likewise, but drops those.
  template <class Emit>
  void filter(const Emit& emit) {
    take_rows(emit, [](const RowUpdate&) {});
  }

  void forget_keys() { keys_.clear(); }
  void forget_rows() {
    waiting_.clear();
    rows_.clear();
  }
  size_t bytes() const { return keys_.bytes() + waiting_.bytes() + rows_.bytes(); }
  void archive(Archive& archive) { archive(keys_, waiting_, rows_); }

 private:
  template <class Weight>
  static constexpr bool kCounts = std::is_same_v<Weight, i64>;
  template <class Weight>
  using Count = std::conditional_t<kCounts<Weight>, i64, Unit>;
  using RowUpdate = Row<K, T, RowWeight>;
  using KeyUpdate = Row<K, Unit, KeyWeight>;

  template <class Emit>
  static void send(const Emit& emit, const T& row, const auto& weight) {
    if constexpr (kCounts<RowWeight>) {
      emit(row, weight);
    } else {
      emit(row);
    }
  }

  template <class Emit, class Keyless>
  void take_rows(const Emit& emit, const Keyless& keyless) {
    new_rows_.drain([&](Span<RowUpdate> rows) {
      Found found[kBlock];
      keys_.find_all(Keys<K>(rows), found);
      for (size_t i = 0; i < rows.size; ++i) {
        found[i].id == kMissing ? keyless(rows[i]) : send(emit, rows[i].value, rows[i].weight);
      }
    });
  }

  // A deletion cancels waiting copies. What is left of it is for copies that passed earlier.
  template <class Emit>
  void hold(const RowUpdate& row, const Emit& emit) {
    List& list = waiting_[waiting_.add(row.key).id];
    if constexpr (kCounts<RowWeight>) {
      Pair<T, i64>& held = rows_.find_or_add(list, row.value).row;
      const i64 count = held._1 = add_counts(held._1, row.weight, site_);
      if (count <= 0) rows_.remove(list, held);
      if (list.size == 0) waiting_.erase(row.key);
      if (count < 0) emit(row.value, count);
    } else {
      rows_.append(list, row.value);
    }
  }

  template <class Emit>
  void release(u32 id, const Emit& emit) {
    for (const auto& held : rows_[waiting_[id]]) {
      if constexpr (kCounts<RowWeight>) {
        if (held._1 == 0) continue;
      }
      send(emit, held._0, held._1);
    }
    rows_.release(waiting_[id]);
    waiting_.erase(waiting_.key(id));
  }

  Site site_;
  Inbox<RowUpdate> new_rows_;
  Inbox<KeyUpdate> new_keys_;
  Table<K, Count<KeyWeight>> keys_;
  Table<K, List> waiting_;  // None of its keys is in keys_.
  Lists<T, Count<RowWeight>> rows_;
};

}  // namespace hf
