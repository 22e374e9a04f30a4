// unique() for items that only arrive, and for the facts of a cycle with deletions.
#pragma once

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
  void archive(Archive& archive) { archive(seen_); }

 private:
  Inbox<Row<T>> inbox_;
  Table<T, Unit> seen_;
};

// Counting derivations is not enough in a cycle, where a loop of facts would keep itself alive. So
// each fact has a rank, and stands while it has a derivation of lower rank. One that loses the last
// of those is withdrawn. When all withdrawals have settled, any derivation that is left rests on
// facts that stand, and the fact returns, ranked above them all.
template <class T>
class RankedUnique {
 public:
  explicit RankedUnique(Site site) : site_(site) {}

  bool push(const T& item, Ranked weight) { return inbox_.push(item, Unit{}, weight); }
  bool pending() const { return !inbox_.empty(); }

  template <class Emit>
  void run(const Emit& emit) {
    inbox_.drain([&](Span<Derivation> rows) {
      Found found[kBlock];
      facts_.add_all(Keys<T>(rows), found);
      for (size_t i = 0; i < rows.size; ++i) {
        const Ranked weight = rows[i].weight;
        Fact& fact = facts_[found[i].id];
        if (weight.rank > highest_) highest_ = weight.rank;
        fact.derivations = add_counts(fact.derivations, weight.diff, site_);
        if (found[i].fresh) {
          fact.rank = weight.rank + 1;
          emit(rows[i].key, Ranked{1, fact.rank});
        }
        if (weight.rank >= fact.rank || (fact.support += weight.diff) > 0) continue;
        withdrawn_.push(found[i].id);
        emit(rows[i].key, Ranked{-1, std::exchange(fact.rank, 0)});
      }
    });
  }

  // Between the phases. It emits last, since what it emits may come round and run this operator.
  template <class Emit>
  void restore(const Emit& emit) {
    for (const u32 id : withdrawn_) {
      Fact& fact = facts_[id];
      if (fact.derivations == 0) {
        facts_.erase(facts_.key(id));
      } else {
        fact.support = fact.derivations;
        fact.rank = highest_ + 1;
        restored_.push(facts_.key(id));
      }
    }
    const u64 rank = highest_ + 1;
    for (const T& item : restored_) emit(item, Ranked{1, rank});
    withdrawn_.clear();
    restored_.clear();
  }

  size_t bytes() const { return facts_.bytes(); }
  void archive(Archive& archive) { archive(facts_, highest_); }

 private:
  using Derivation = Row<T, Unit, Ranked>;
  struct Fact {
    u64 rank;  // Zero while withdrawn.
    i64 derivations;
    i64 support;  // Derivations of lower rank.
  };

  Site site_;
  Inbox<Derivation> inbox_;
  Table<T, Fact> facts_;
  Array<u32> withdrawn_;
  Array<T> restored_;
  u64 highest_ = 0;  // No derivation ranks above this.
};

}  // namespace hf
