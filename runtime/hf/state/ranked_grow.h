// A lattice merge inside a cycle with deletions.
//
// A key's merge passes through a chain of versions, and each is a fact with a rank, as in
// RankedUnique. A version stands while the contributions of lower rank merge to at least as much.
// Outgrown versions stay, since the later ones may have been derived from them.
#pragma once

#include "hf/state/best_first.h"
#include "hf/state/lists.h"
#include "hf/values/lattice.h"

namespace hf {

// `InOrder` is for a Min or a Max; see BestFirst.
template <class K, class L, bool InOrder = false>
class RankedGrow {
 public:
  explicit RankedGrow(Site site) : site_(site) {}

  bool push(const K& key, const L& value, Ranked weight) { return inbox_.push(key, value, weight); }
  bool pending() const {
    if constexpr (InOrder) {
      if (order_.holds_back()) return true;
    }
    return !inbox_.empty();
  }
  auto& order() { return order_; }

  // Calls emit(key, version, weight), which must not run this operator.
  template <class Emit>
  void run(const Emit& emit) {
    inbox_.drain([&](Span<Contribution> rows) {
      Found found[kBlock];
      groups_.add_all(Keys<K>(rows), found);
      for (size_t i = 0; i < rows.size; ++i) take(found[i].id, rows[i]);
    });
    for (const u32 id : touched_) {
      Group& group = groups_[id];
      if (std::exchange(group.touch, Touch::None) == Touch::Grown) {
        emit_last(id, emit);
      } else {
        withdraw_unsupported(id, emit);
      }
    }
    touched_.clear();
    if constexpr (InOrder) {
      order_.release([&](u32 id) { return groups_[id].versions.back()._0; },
                     [&](u32 id) {
                       groups_[id].touch = Touch::None;
                       emit_last(id, emit);
                     });
    }
  }

  // Between the phases: each key that lost a version gets what its contributions still merge to.
  template <class Emit>
  void restore(const Emit& emit) {
    ++highest_;
    for (const u32 id : weakened_) {
      Group& group = groups_[id];
      group.weakened = false;
      Option<L> all;
      for (const auto& row : contributions_[group.contributions]) merge_into(all, some(row._0._0));
      if (!all.has_value()) {
        groups_.erase(groups_.key(id));
      } else if (group.versions.empty() || !hf::equal(*all, group.versions.back()._0)) {
        group.versions.push(*all, highest_);
        emit_last(id, emit);
      }
    }
    weakened_.clear();
  }

  size_t bytes() const { return groups_.bytes() + contributions_.bytes(); }

  void checkpoint(Stores& stores) {
    const auto list_contributions = [&](auto put) {
      for (const Pair<K, Group>& entry : groups_.entries()) {
        for (const auto& row : contributions_[entry._1.contributions])
          put(entry._0, row._0._0, Ranked{row._1, row._0._1});
      }
    };
    stores.rows("", Schema<K, L, Ranked>{"key, value, weight"}, list_contributions,
                [&](const K& key, const L& value, Ranked weight) {
                  contribute(groups_[groups_.add(key).id], value, weight);
                });
    const auto list_versions = [&](auto put) {
      for (const Pair<K, Group>& entry : groups_.entries()) {
        for (const Version& version : entry._1.versions) put(entry._0, version._0, version._1);
      }
    };
    stores.rows("versions", Schema<K, L, u64>{"key, value, rank"}, list_versions,
                [&](const K& key, const L& value, u64 rank) {
                  groups_[groups_.add(key).id].versions.push(value, rank);
                });
    stores.highest_of_each("highest", highest_);
  }

 private:
  using Contribution = Row<K, L, Ranked>;
  using Version = Pair<L, u64>;
  enum class Touch : u8 { None, Grown, Reduced };

  struct Group {
    Array<Version> versions;  // Values rise along it, and ranks never fall.
    List contributions;
    Touch touch;
    bool weakened;
  };

  // Gives whether no such contribution is left.
  bool contribute(Group& group, const L& value, Ranked weight) {
    auto& entry = contributions_.find_or_add(group.contributions, {value, weight.rank}).row;
    entry._1 = add_counts(entry._1, weight.diff, site_);
    if (entry._1 != 0) return false;
    contributions_.remove(group.contributions, entry);
    return true;
  }

  void take(u32 id, const Contribution& row) {
    Group& group = groups_[id];
    const u64 rank = row.weight.rank;
    const bool gone = contribute(group, row.value, row.weight);
    if (row.weight.diff < 0) {
      if (gone && (group.versions.empty() || rank < group.versions.back()._1)) {
        touch(id, Touch::Reduced);
      }
      return;
    }
    if (rank >= highest_) highest_ = rank + 1;
    Version next = group.versions.empty() ? Version{row.value, 0} : group.versions.back();
    if (!group.versions.empty() && !merge_into(next._0, row.value)) return;
    if (next._1 <= rank) next._1 = rank + 1;
    // A version that nobody has been told of yet is replaced, not followed.
    if (group.touch == Touch::Grown) group.versions.pop();
    group.versions.push(std::move(next));
    if constexpr (InOrder) {
      group.touch = Touch::Grown;
      order_.offer(id);
    } else {
      touch(id, Touch::Grown);
    }
  }

  void touch(u32 id, Touch how) {
    if (std::exchange(groups_[id].touch, how) == Touch::None) touched_.push(id);
  }

  template <class Emit>
  void emit_last(u32 id, const Emit& emit) {
    const Version& version = groups_[id].versions.back();
    emit(groups_.key(id), version._0, Ranked{1, version._1});
  }

  template <class Emit>
  void withdraw_unsupported(u32 id, const Emit& emit) {
    Group& group = groups_[id];
    Array<Version>& versions = group.versions;
    // Each contribution counts for the first version that outranks it, and for all after.
    Array<Option<L>> arrivals;
    arrivals.extend(versions.size());
    for (const auto& row : contributions_[group.contributions]) {
      size_t first = versions.size();
      while (first > 0 && versions[first - 1]._1 > row._0._1) --first;
      if (first < versions.size()) merge_into(arrivals[first], some(row._0._0));
    }
    Option<L> support;
    size_t kept = 0;
    for (size_t i = 0; i < versions.size(); ++i) {
      merge_into(support, arrivals[i]);
      if (Option<L> with = support; !merge_into(with, some(versions[i]._0))) {
        std::swap(versions[kept++], versions[i]);
        continue;
      }
      emit(groups_.key(id), versions[i]._0, Ranked{-1, versions[i]._1});
      if (!std::exchange(group.weakened, true)) weakened_.push(id);
    }
    versions.truncate(kept);
  }

  Site site_;
  Inbox<Contribution> inbox_;
  Table<K, Group> groups_;
  Lists<Version, i64> contributions_;
  Array<u32> touched_, weakened_;
  std::conditional_t<InOrder, BestFirst<L>, Unit> order_;
  u64 highest_ = 0;  // No contribution ranks this high, and no version higher.
};

}  // namespace hf
