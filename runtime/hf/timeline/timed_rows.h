// Histories by key: (value, time, difference). It is a side of a join, as in join_sides.h, and it
// holds the input and the output of a reduction.
#pragma once

#include "hf/state/join_sides.h"
#include "hf/timeline/point.h"

namespace hf {

template <class V, size_t N>
class TimedRows : public ListedRows<Pair<V, Point<N>>, i64> {
 public:
  using Value = V;
  using Weight = Timed<N>;

  void add(List& list, const V& value, const Weight& weight, Site site) {
    this->adjust(list, {value, weight.time}, weight.diff, site);
    ++wear_;
  }
  void apply(List& list, const V& value, const Weight& weight, Site site, const auto& changed) {
    add(list, value, weight, site);
    changed(weight);
  }
  void for_each(List list, const auto& visit) const {
    for_each_stored(list, visit);
    wear_ += this->lists_[list].size;
  }
  void for_each_stored(List list, const auto& visit) const {
    for (const auto& row : this->lists_[list]) visit(row._0._0, Weight{row._0._1, row._1});
  }
  // When histories are compacted decides the order of their rows.
  void checkpoint(Stores& stores) {
    u32 wear = wear_ < kMissing ? static_cast<u32>(wear_) : kMissing;
    for (const u32 stored : stores.hint({&wear, 1})) wear_ = stored;
  }
  void prefetch(List list, const auto&...) const { this->lists_.prefetch(list); }

  // Whether a glance shows that something is there at this time and at all later ones.
  bool surely_holds(List list, const Point<N>& time) const {
    constexpr u32 kGlance = 8;
    if (this->lists_[list].size > kGlance) return false;
    bool added = false;
    for (const auto& row : this->lists_[list]) {
      if (row._1 < 0) return false;
      added |= row._0._1.precedes(time);
    }
    return added;
  }

  // Whether it is time to compact this and its partners: they have been read or written as much as
  // compacting them would cost. That keeps both memory and the work per tick level.
  bool needs_compacting(auto&... partners) {
    if ((wear_ + ... + partners.wear_) < (this->count_ + ... + partners.count_) / 2 + kBlock)
      return false;
    wear_ = 0, ((partners.wear_ = 0), ...);
    return true;
  }

  template <class Frontier>
  void compact(List& list, const Frontier& frontier, Site site) {
    for (const auto& row : this->lists_[list]) {
      if (!frontier.advanced(row._0._1).equals(row._0._1)) moving_.push(row);
    }
    for (const auto& row : moving_) {
      this->adjust(list, row._0, wrapping_negate(row._1), site);
      this->adjust(list, {row._0._0, frontier.advanced(row._0._1)}, row._1, site);
    }
    moving_.clear();
  }

 private:
  template <class, size_t>
  friend class TimedRows;

  mutable u64 wear_ = 0;
  Array<Pair<Pair<V, Point<N>>, i64>> moving_;
};

}  // namespace hf
