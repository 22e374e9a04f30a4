// The ways in which one side of a join may keep its rows. Each offers:
//
//   Value, Weight                    What arrives beside a key.
//   Head                             What it stores under each key.
//   apply(head, value, weight, f)    Takes a row, and calls f(weight) if what is visible changed.
//   for_each(head, f)                Calls f(value, weight) for each visible row.
//   prefetch(head[, value])          For a coming for_each or apply.
//   shows_rows(head)                 False only if for_each would call nothing.
//   vacant(head)                     Whether nothing is stored under the key.
//   blank()                          Whether it has no row that can be deleted.
//   for_each_stored(head, f)         Calls f(value, weight) such that applying those restores it.
//   checkpoint(stores)               Saves or loads whatever else it has, after its rows.
#pragma once

#include "hf/state/narrow_lists.h"
#include "hf/state/weights.h"

namespace hf {

// Rows that look up the other side, which is complete, and are not kept.
template <class V>
struct Probes {
  using Value = V;
  using Weight = One;
  using Head = Unit;
  static constexpr bool kStores = false;

  static void apply(Head, const V&, One, Site, const auto& changed) { changed(One{}); }
  static void for_each(Head, const auto&) {}
  static void prefetch(Head, const auto&...) {}
  static bool shows_rows(Head) { return false; }
  static bool vacant(Head) { return true; }
  static bool blank() { return true; }
  static void clear() {}
  static size_t bytes() { return 0; }
};

// What the sides that keep a list per key have in common.
template <class Stored, class Count>
class ListedRows {
 public:
  using Head = List;
  static constexpr bool kStores = true;

  void prefetch(List list) const { lists_.prefetch(list); }
  static bool shows_rows(List list) { return list.size != 0; }
  static bool vacant(List list) { return list.size == 0; }
  size_t size(List list) const { return lists_[list].size; }
  bool blank() const { return count_ == 0; }
  void release(List& list) {
    if constexpr (!std::is_empty_v<Count>) count_ -= size(list);
    lists_.release(list);
  }
  void clear() { lists_.clear(); }
  size_t bytes() const { return lists_.bytes(); }
  static void checkpoint(Stores&) {}

 protected:
  // Adds to a row's count, and gives the count as it was.
  i64 adjust(List& list, const Stored& stored, i64 diff, Site site) {
    const auto [row, fresh] = lists_.find_or_add(list, stored);
    const i64 before = std::exchange(row._1, add_counts(row._1, diff, site));
    count_ += fresh;
    if (row._1 == 0) {
      lists_.remove(list, row);
      --count_;
    }
    return before;
  }

  Lists<Stored, Count> lists_;
  u64 count_ = 0;  // Of rows that have a count.
};

// Rows that only arrive.
template <class V, bool Distinct>
class Rows : public ListedRows<V, Unit> {
 public:
  using Value = V;
  using Weight = One;
  using ListedRows<V, Unit>::prefetch;

  void apply(List& list, const V& value, One, Site, const auto& changed) {
    if constexpr (Distinct) {
      if (!this->lists_.find_or_add(list, value).fresh) return;
    } else {
      this->lists_.append(list, value);
    }
    changed(One{});
  }
  void for_each(List list, const auto& visit) const {
    for (const auto& row : this->lists_[list]) visit(row._0, One{});
  }
  void for_each_stored(List list, const auto& visit) const { for_each(list, visit); }
  void prefetch(List list, const V& value) const { this->lists_.prefetch(list, value); }
};

// The same, where they are only integers.
template <MadeOfWords V, bool Distinct>
class Rows<V, Distinct> {
  using Lists = NarrowLists<sizeof(V) / sizeof(i64), Distinct>;

 public:
  using Value = V;
  using Weight = One;
  using Head = List;
  static constexpr bool kStores = true;

  void apply(List& list, const V& value, One, Site, const auto& changed) {
    if (lists_.add(list, words_of(value))) changed(One{});
  }
  void for_each(List list, const auto& visit) const {
    const typename Lists::View rows = lists_[list];
    for (size_t i = 0; i < rows.size; ++i) visit(__builtin_bit_cast(V, rows[i]), One{});
  }
  void for_each_stored(List list, const auto& visit) const { for_each(list, visit); }
  void prefetch(List list) const { lists_.prefetch(list); }
  void prefetch(List list, const V& value) const { lists_.prefetch(list, words_of(value)); }
  static bool shows_rows(List list) { return list.size != 0; }
  static bool vacant(List list) { return list.size == 0; }
  size_t size(List list) const { return lists_[list].size; }
  static bool blank() { return true; }
  void release(List& list) { lists_.release(list); }
  void clear() { lists_.clear(); }
  size_t bytes() const { return lists_.bytes(); }
  static void checkpoint(Stores&) {}

 private:
  static auto words_of(const V& value) { return __builtin_bit_cast(typename Lists::Row, value); }

  Lists lists_;
};

// Rows that come and go. A count may be negative, so this can stand in for an integrate().
template <class V, bool Distinct>
class CountedRows : public ListedRows<V, i64> {
 public:
  using Value = V;
  using Weight = i64;
  using ListedRows<V, i64>::prefetch;

  void apply(List& list, const V& value, i64 diff, Site site, const auto& changed) {
    const i64 before = this->adjust(list, value, diff, site);
    if (before + diff < 0) went_negative_ = true;
    const i64 change = visible<Distinct>(before + diff) - visible<Distinct>(before);
    if (change != 0) changed(change);
  }
  void for_each(List list, const auto& visit) const {
    for (const auto& row : this->lists_[list]) {
      if (row._1 > 0) visit(row._0, visible<Distinct>(row._1));
    }
  }
  void for_each_stored(List list, const auto& visit) const {
    for (const auto& row : this->lists_[list]) visit(row._0, row._1);
  }
  void for_each_negative(List list, const auto& visit) const {
    for (const auto& row : this->lists_[list]) {
      if (row._1 < 0) visit(row._0, row._1);
    }
  }
  void prefetch(List list, const V& value) const { this->lists_.prefetch(list, value); }
  bool may_be_negative() const { return went_negative_; }
  static Phase phase_of(Phase sign) { return sign; }

 private:
  bool went_negative_ = false;
};

// Rows from within a cycle with deletions. Equal values of different rank are different rows.
template <class V>
class RankedRows : public ListedRows<Pair<V, u64>, i64> {
 public:
  using Value = V;
  using Weight = Ranked;

  void apply(List& list, const V& value, Ranked weight, Site site, const auto& changed) {
    this->adjust(list, {value, weight.rank}, weight.diff, site);
    changed(weight);
  }
  void for_each(List list, const auto& visit) const {
    for (const auto& row : this->lists_[list]) visit(row._0._0, Ranked{row._1, row._0._1});
  }
  void for_each_stored(List list, const auto& visit) const { for_each(list, visit); }
  void prefetch(List list, const auto&...) const { this->lists_.prefetch(list); }
};

// The [neg] side of an anti-join: one row is visible under each key that it does not hold.
struct Absence {
  using Value = Unit;
  using Weight = i64;
  using Head = i64;
  static constexpr bool kStores = true;

  static void apply(i64& count, Unit, i64 diff, Site site, const auto& changed) {
    const i64 before = std::exchange(count, add_counts(count, diff, site));
    if ((before > 0) != (count > 0)) changed(i64{count > 0 ? -1 : 1});
  }
  static void for_each(i64 count, const auto& visit) {
    if (count <= 0) visit(Unit{}, i64{1});
  }
  static void for_each_stored(i64 count, const auto& visit) {
    if (count != 0) visit(Unit{}, count);
  }
  static void checkpoint(Stores&) {}
  static bool may_be_negative() { return true; }
  static void for_each_negative(i64 count, const auto& visit) {
    if (count < 0) visit(Unit{}, count);
  }
  static void prefetch(i64, const auto&...) {}
  static bool shows_rows(i64 count) { return count <= 0; }
  static size_t size(i64 count) { return shows_rows(count); }
  static bool vacant(i64 count) { return count == 0; }
  static bool blank() { return false; }
  static void release(i64& count) { count = 0; }
  static void clear() {}
  static size_t bytes() { return 0; }
  static Phase phase_of(Phase sign) {
    return sign == Phase::Delete ? Phase::Insert : Phase::Delete;
  }
};

}  // namespace hf
