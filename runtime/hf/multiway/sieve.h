// Stands before one join, and holds back the rows for which a later join has no key yet.
//
// A row that has passed is never called back, so what has passed is every row with a key, and
// perhaps others. `emit(row[, weight])` must not run this operator.
#pragma once

#include "hf/exchange/stages.h"
#include "hf/state/inbox.h"
#include "hf/state/join_sides.h"

namespace hf {

template <class K, class T, class RowWeight, class KeyWeight>
class Sieve {
 public:
  [[gnu::noinline]] explicit Sieve(Site site) : site_(site) {}
  [[gnu::noinline]] ~Sieve() = default;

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
      take_keys(keys);
      give(emit);
    });
  }

  // Takes the pushed rows. Those without a key wait, or with `drops` are dropped.
  template <class Emit>
  void sift(const Emit& emit, bool drops = false) {
    new_rows_.drain([&](Span<RowUpdate> rows) {
      take_rows(rows, drops);
      give(emit);
    });
  }
  template <class Emit>
  void filter(const Emit& emit) {
    sift(emit, true);
  }

  // If it drops rows; see skew/copies.h.
  static size_t count_under(const K& /*key*/, size_t /*most*/) { return 1; }
  void pack_copy(const K& key, Bytes& out) const { out.put(keys_.find(key) != kMissing); }
  void add_copy(const K& key, Reader in) {
    if (in.get<bool>()) keys_.add(key);
  }
  void drop_copies(Span<Pair<K, Unit>> keys) {
    for (const Pair<K, Unit>& key : keys) keys_.erase(key._0);
  }

  void forget_keys() { keys_.clear(); }
  void forget_rows() {
    waiting_.clear();
    rows_.clear();
  }
  [[gnu::noinline]] size_t bytes() const {
    return keys_.bytes() + waiting_.bytes() + rows_.bytes();
  }

  // Side 0 is the rows that wait, and side 1 the keys.
  template <int Side>
  void checkpoint(Stores& stores) {
    if constexpr (Side == 0) {
      const auto list = [&](auto put) {
        for (const Pair<K, List>& key : waiting_.entries()) {
          for (const auto& row : rows_[key._1]) put(key._0, row._0, row._1);
        }
      };
      stores.rows("", Schema<K, T, Count<RowWeight>>{"key, value, weight"}, list,
                  [&](const K& key, const T& row, [[maybe_unused]] Count<RowWeight> count) {
                    RowUpdate update = {key, row};
                    if constexpr (kCounts<RowWeight>) update.weight = count;
                    hold(update);
                  });
    } else {
      stores.rows(
          "", Schema<K, Count<KeyWeight>>{"key, weight"}, [&](auto put) { keys_.for_each(put); },
          [&](const K& key, Count<KeyWeight> count) { keys_[keys_.add(key).id] = count; });
    }
  }

 private:
  template <class Weight>
  static constexpr bool kCounts = std::is_same_v<Weight, i64>;
  template <class Weight>
  using Count = std::conditional_t<kCounts<Weight>, i64, Unit>;
  using RowUpdate = Row<K, T, RowWeight>;
  using KeyUpdate = Row<K, Unit, KeyWeight>;

  // This alone is compiled for each sieve. Sieves of one type share the rest.
  template <class Emit>
  void give(const Emit& emit) {
    for (const Pair<T, Count<RowWeight>>& row : passed_) {
      if constexpr (kCounts<RowWeight>) {
        emit(row._0, row._1);
      } else {
        emit(row._0);
      }
    }
  }

  [[gnu::noinline]] void take_keys(Span<KeyUpdate> keys) {
    passed_.clear();
    Found found[kBlock], waiting[kBlock];
    keys_.add_all(Keys<K>(keys), found);
    if (!waiting_.empty()) {
      waiting_.find_all(Keys<K>(keys), waiting);
      for (size_t i = 0; i < keys.size; ++i) {
        if (found[i].fresh && waiting[i].id != kMissing) release(waiting[i].id);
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
  }

  [[gnu::noinline]] void take_rows(Span<RowUpdate> rows, bool drops) {
    passed_.clear();
    Found found[kBlock];
    keys_.find_all(Keys<K>(rows), found);
    for (size_t i = 0; i < rows.size; ++i) {
      if (found[i].id == kMissing) {
        if (!drops) hold(rows[i]);
      } else if constexpr (kCounts<RowWeight>) {
        passed_.push(std::move(rows[i].value), rows[i].weight);
      } else {
        passed_.push(std::move(rows[i].value), Unit{});
      }
    }
  }

  // A deletion cancels waiting copies. What is left of it is for copies that passed earlier.
  void hold(const RowUpdate& row) {
    List& list = waiting_[waiting_.add(row.key).id];
    if constexpr (kCounts<RowWeight>) {
      Pair<T, i64>& held = rows_.find_or_add(list, row.value).row;
      const i64 count = held._1 = add_counts(held._1, row.weight, site_);
      if (count <= 0) rows_.remove(list, held);
      if (list.size == 0) waiting_.erase(row.key);
      if (count < 0) passed_.push(row.value, count);
    } else {
      rows_.append(list, row.value);
    }
  }

  void release(u32 id) {
    for (const auto& held : rows_[waiting_[id]]) passed_.push(held);
    rows_.release(waiting_[id]);
    waiting_.erase(waiting_.key(id));
  }

  Site site_;
  Inbox<RowUpdate> new_rows_;
  Inbox<KeyUpdate> new_keys_;
  Table<K, Count<KeyWeight>> keys_;
  Table<K, List> waiting_;  // None of its keys is in keys_.
  Lists<T, Count<RowWeight>> rows_;
  Array<Pair<T, Count<RowWeight>>> passed_;  // Of the latest block.
};

}  // namespace hf
