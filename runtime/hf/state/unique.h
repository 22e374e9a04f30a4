// unique() for items that only arrive, and for the facts of a cycle with deletions.
#pragma once

#include "hf/state/facts.h"
#include "hf/state/growing_set.h"
#include "hf/state/inbox.h"

namespace hf {

template <class T>
class Unique {
 public:
  bool push(const T& item) { return inbox_.push(item); }
  bool pending() const { return !inbox_.empty(); }

  // Calls emit(item) for each first occurrence, in order.
  template <class Emit>
  void run(const Emit& emit) {
    inbox_.drain([&](Span<Row<T>> rows) {
      Found found[kBlock];
      seen_.add_all(Keys<T>(rows), found);
      for (size_t i = 0; i < rows.size; ++i) {
        if (found[i].fresh) emit(rows[i].key);
      }
    });
  }

  void clear() { seen_.clear(); }
  size_t bytes() const { return seen_.bytes(); }

  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const Pair<T, Unit>& entry : seen_.entries()) put(entry._0);
    };
    stores.rows("", Schema<T>{"item"}, list, [&](const T& item) { seen_.add(item); });
  }

 private:
  Inbox<Row<T>> inbox_;
  SetOfAdded<T, true> seen_;
};

// Inside a cycle with deletions; see Facts.
template <class T>
class RankedUnique {
 public:
  explicit RankedUnique(Site site) : site_(site) {}

  bool push(const T& item, Ranked weight) { return inbox_.push(item, Unit{}, weight); }
  bool pending() const { return !inbox_.empty(); }

  template <class Emit>
  void run(const Emit& emit) {
    inbox_.drain([&](Span<Row<T, Unit, Ranked>> rows) {
      Found found[kBlock];
      facts_.add_all(Keys<T>(rows), found);
      for (size_t i = 0; i < rows.size; ++i) {
        Fact& fact = facts_[found[i].id];
        rules_.apply(fact, {}, rows[i].weight, site_, [&](Ranked change) {
          if (change.diff < 0 && !Facts::vacant(fact)) withdrawn_.push(rows[i].key);
          emit(rows[i].key, change);
        });
      }
      for (size_t i = 0; i < rows.size; ++i) {
        if (Facts::vacant(facts_[found[i].id])) facts_.erase(rows[i].key);
      }
    });
  }

  // Between the phases.
  void restore() {
    for (const T& item : withdrawn_) push(item, Facts::kReview);
    withdrawn_.clear();
  }

  size_t bytes() const { return facts_.bytes(); }
  void checkpoint(Stores& stores) {
    rules_.checkpoint<T>(
        stores, [&](auto put) { facts_.for_each(put); },
        [&](const T& item) -> Fact& { return facts_[facts_.add(item).id]; });
  }

 private:
  Site site_;
  Inbox<Row<T, Unit, Ranked>> inbox_;
  Table<T, Fact> facts_;
  Facts rules_;
  Array<T> withdrawn_;
};

}  // namespace hf
