// A multiset kept as a count per item: what a Δ± adds up to. Items whose count is zero are not
// kept.
#pragma once

#include "hf/state/inbox.h"

namespace hf {

template <class T>
class Counts {
 public:
  explicit Counts(Site site) : site_(site) {}

  bool push(const T& item, i64 diff) { return inbox_.push(item, Unit{}, diff); }

  // Adds in what was pushed, calling changed(item, before, after) for each.
  template <class Changed>
  void absorb(const Changed& changed) {
    inbox_.drain([&](Span<Update> rows) {
      Found found[kBlock];
      counts_.add_all(Keys<T>(rows), found);
      for (size_t i = 0; i < rows.size; ++i) {
        i64& count = counts_[found[i].id];
        const i64 before = std::exchange(count, add_counts(count, rows[i].weight, site_));
        changed(rows[i].key, before, count);
      }
      for (size_t i = 0; i < rows.size; ++i) {
        if (counts_[found[i].id] == 0) counts_.erase(rows[i].key);
      }
    });
  }
  [[gnu::noinline]] void absorb() {
    absorb([](const T&, i64, i64) {});
  }

  // Calls visit(item, count) for the negative counts (Delete) or the positive ones (Insert).
  template <class Visit>
  void for_each(Phase sign, const Visit& visit) {
    absorb();
    counts_.compact();
    for (const Pair<T, i64>& entry : counts_.entries()) {
      if (sign == Phase::Delete ? entry._1 < 0 : entry._1 > 0) visit(entry._0, entry._1);
    }
  }

  // Calls visit(item) as often as each is there.
  template <class Visit>
  void for_each_copy(const Visit& visit) {
    for_each(Phase::Insert, [&](const T& item, i64 count) {
      for (; count > 0; --count) visit(item);
    });
  }

  // Hands over the differences of one sign. Deletions go first, and insertions leave it empty.
  template <class Visit>
  void release(Phase phase, const Visit& visit) {
    for_each(phase, visit);
    if (phase == Phase::Insert) clear();
  }

  void clear() { counts_.clear(); }
  size_t bytes() const { return counts_.bytes(); }
  void checkpoint(Stores& stores) {
    absorb();
    stores.rows(
        "", Schema<T, i64>{"item, count"}, [&](auto put) { counts_.for_each(put); },
        [&](const T& item, i64 count) { counts_[counts_.add(item).id] = count; });
    counts_.checkpoint_gaps(stores);
  }

 private:
  using Update = Row<T, Unit, i64>;

  Site site_;
  Inbox<Update> inbox_;
  Table<T, i64> counts_;
};

// One tick's changes to a set. Until something is deleted nothing can cancel or repeat, so a first
// load is only listed.
template <class T>
class SetChanges {
 public:
  explicit SetChanges(Site site) : counts_(site) {}

  bool push(const T& item, i64 diff) {
    if (!counting_ && diff == 1) {
      added_.push(item);
      return false;
    }
    if (!counting_) start_counting();
    return counts_.push(item, diff);
  }
  void absorb() { counts_.absorb(); }

  // As Counts::release().
  template <class Visit>
  void release(Phase phase, const Visit& visit) {
    counts_.release(phase, visit);
    if (phase == Phase::Delete) return;
    for (const T& item : added_) visit(item, 1);
    added_.clear();
    counting_ = false;
  }
  size_t bytes() const { return counts_.bytes() + added_.bytes(); }

 private:
  [[gnu::noinline]] void start_counting() {
    for (const T& item : added_) {
      if (counts_.push(item, 1)) counts_.absorb();
    }
    added_.clear();
    counting_ = true;
  }

  Array<T> added_;
  Counts<T> counts_;
  bool counting_ = false;
};

}  // namespace hf
