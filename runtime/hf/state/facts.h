// The items of a unique() inside a cycle, as a side of a join (see join_sides.h). So a unique()
// whose items are a join's keys needs no table of its own.
#pragma once

#include "hf/state/stores.h"
#include "hf/state/weights.h"

namespace hf {

template <class StoredHead, class W>
struct KeysOnly {
  using Value = Unit;
  using Weight = W;
  using Head = StoredHead;
  static constexpr bool kStores = true;

  static void prefetch(const Head&, const auto&...) {}
  static size_t size(const Head&) { return 1; }
  static void clear() {}
  static size_t bytes() { return 0; }
};

// Items that only arrive.
struct Marks : KeysOnly<bool, One> {
  static void apply(bool& seen, Unit, One, Site, const auto& changed) {
    if (!std::exchange(seen, true)) changed(One{});
  }
  static void for_each(bool seen, const auto& visit) {
    if (seen) visit(Unit{}, One{});
  }
  static bool shows_rows(bool seen) { return seen; }
  static bool vacant(bool seen) { return !seen; }

  static void for_each_stored(bool seen, const auto& visit) { for_each(seen, visit); }
  static void checkpoint(Stores&) {}
};

struct Fact {
  u64 rank;  // Zero unless it stands.
  i64 derivations;
  i64 support;  // Derivations of lower rank.
  HF_FIELDS(rank, derivations, support)
};

// Counting derivations is not enough under deletions: a loop of facts would keep itself alive. So
// a fact stands only while it has a derivation of lower rank, and is withdrawn with the last of
// those. When all withdrawals have settled, any derivation that is left rests on facts that stand.
// The fact then returns, ranked above them all, with the next weight that is not negative.
class Facts : public KeysOnly<Fact, Ranked> {
 public:
  // Makes a withdrawn fact return, if it can.
  static constexpr Ranked kReview = {0, 0};

  void apply(Fact& fact, Unit, Ranked weight, Site site, const auto& changed) {
    const i64 before =
        std::exchange(fact.derivations, add_counts(fact.derivations, weight.diff, site));
    if (weight.rank > highest_) highest_ = weight.rank;
    if (fact.rank == 0) {
      if (weight.diff < 0 || fact.derivations == 0) return;
      fact.rank = (before == 0 ? weight.rank : highest_) + 1;
      fact.support = fact.derivations;
      ++standing_;
      changed(Ranked{1, fact.rank});
      return;
    }
    fact.support = wrapping_add(fact.support, weight.rank < fact.rank ? weight.diff : 0);
    if (fact.support == 0) {
      --standing_;
      changed(Ranked{-1, std::exchange(fact.rank, 0)});
    }
  }
  static void for_each(const Fact& fact, const auto& visit) {
    if (fact.rank != 0) visit(Unit{}, Ranked{1, fact.rank});
  }
  static bool shows_rows(const Fact& fact) { return fact.rank != 0; }
  static bool vacant(const Fact& fact) { return fact.derivations == 0; }
  bool blank() const { return standing_ == 0; }

  // Facts are saved as they are, since their derivations are not kept.
  template <class K>
  void checkpoint(Stores& stores, const auto& list, const auto& place_of) {
    stores.rows("", Schema<K, Fact>{"item, fact"}, list, [&](const K& item, const Fact& fact) {
      if (vacant(fact)) fail_decoding("a fact has no derivations");
      place_of(item) = fact;
      standing_ += fact.rank != 0;
    });
    stores.highest_of_each("highest", highest_);
  }

 private:
  u64 highest_ = 0;  // No derivation ranks above this.
  u64 standing_ = 0;
};

}  // namespace hf
