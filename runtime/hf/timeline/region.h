// What the operators of one timeline region share: the frontier, and the failures of closures.
#pragma once

#include "hf/exchange/stages.h"
#include "hf/state/counts.h"
#include "hf/state/monitor.h"
#include "hf/timeline/point.h"
#include "hf/values/values.h"

namespace hf {

// For messages.
std::string spell_encoded(const Shape& shape, std::string_view encoded);
template <class T>
std::string spell_value(const T& value) {
  Bytes encoded;
  hf::encode(encoded, value);
  return spell_encoded(shape_of<T>(), encoded.view());
}

template <class Time, size_t N>
class Region {
 public:
  // `frontiers` is the number of its timeline()s that have one: all or none.
  Region(Site site, size_t frontiers) : failures_(site) {
    held_.extend(frontiers);
    for (Vec<Time>& capabilities : held_) capabilities.push(Time{});
    gather();
  }

  // The time of an update to a timeline(), which must hold a capability for it.
  Point<N> admit(size_t timeline, const Time& time, Site site) const {
    const Point<N> point = to_point<N>(time, site);
    if (!held_.empty() && !covers(held_[timeline], point, site)) {
      fail(site, "no capability for an update at " + spell_value(time) + ": the frontier is " +
                     spell_value(held_[timeline]));
    }
    return point;
  }

  void advance(size_t timeline, const Vec<Time>& capabilities, Site site) {
    for (const Time& time : capabilities) {
      if (covers(held_[timeline], to_point<N>(time, site), site)) continue;
      fail(site, "the frontier cannot move back: no capability in " + spell_value(held_[timeline]) +
                     " is at or before " + spell_value(time));
    }
    if (hf::equal(held_[timeline], capabilities)) return;
    held_[timeline] = capabilities;
    gather();
  }

  // Whether changes at this time may be emitted.
  bool complete(const Point<N>& time) const {
    for (const Point<N>& capability : frontier_) {
      if (capability.precedes(time)) return false;
    }
    return true;
  }
  bool bounded() const { return !held_.empty(); }
  // Whether anything may have become complete in this tick.
  bool moved() const { return moved_ || held_.empty(); }
  bool compacts() const { return moved_ && !frontier_.empty(); }

  // The latest time that no time still open can tell from this one.
  template <size_t M>
  Point<M> advanced(const Point<M>& time) const {
    Point<M> result = time.join(frontier_[0].template resized<M>());
    for (const Point<N>& capability : frontier_) {
      result = result.meet(time.join(capability.template resized<M>()));
    }
    return result;
  }

  // Changes that cancel may name an item that exists at no time, and a closure may fail on it. So
  // failures are counted like items, and only those that are left over are errors.
  template <size_t M>
  void count_failure(const String& message, const Timed<M>& weight) {
    failures_.push({message, weight.time.template resized<N>()}, weight.diff);
    if (shared_by_ != nullptr && !leads_) shared_by_->expect_hand_over();
  }
  template <size_t M, class Call>
  auto attempt(const Timed<M>& weight, const Call& call) -> Option<decltype(call())> {
    try {
      return some(call());
    } catch (const Error& error) {
      count_failure(String(error.what()), weight);
      return {};
    }
  }
  void raise_failures() {
    failures_.for_each(Phase::Insert, [&](const auto& failure, i64) {
      if (complete(failure._1)) throw Error(std::string(failure._0.view()));
    });
  }

  // With several workers, the first moves the frontier and tells the others, which send it their
  // failures.
  void share_by(Transit& transit, bool leads) {
    shared_by_ = transit.is_used() ? &transit : nullptr;
    leads_ = leads;
  }
  void hand_over() {
    for (size_t i = 0; leads_ && i < held_.size(); ++i)
      shared_by_->send_to_all(1, Pair<u64, Vec<Time>>{i, held_[i]}, moved_);
    for (const Phase phase : kPhases) {
      if (leads_) return;
      failures_.release(phase, [&](const Failure& failure, i64 count) {
        shared_by_->send_by(Unit{}, failure, count);
      });
    }
  }
  void adopt(Parcel& parcel) {
    if (leads_) {
      return parcel.for_each<Failure, i64>(
          [&](const Failure& failure, i64 count) { failures_.push(failure, count); });
    }
    parcel.for_each<Pair<u64, Vec<Time>>, bool>([&](const auto& frontier, bool moved) {
      held_[frontier._0] = frontier._1;
      gather();
      moved_ = moved;
    });
  }

  void start_tick() { moved_ = false; }
  size_t bytes() const { return failures_.bytes(); }
  void checkpoint(Stores& stores) { failures_.checkpoint(stores); }
  // The frontier of one timeline() is a store of its own.
  template <int Timeline>
  void checkpoint(Stores& stores) {
    stores.value("frontier", held_[Timeline]);
    if (stores.loading()) gather();
  }

 private:
  using Failure = Pair<String, Point<N>>;

  static bool covers(const Vec<Time>& capabilities, const Point<N>& time, Site site) {
    for (const Time& capability : capabilities) {
      if (to_point<N>(capability, site).precedes(time)) return true;
    }
    return false;
  }

  void gather() {
    frontier_.clear();
    for (const Vec<Time>& capabilities : held_) {
      for (const Time& time : capabilities) frontier_.push(to_point<N>(time, ""));
    }
    moved_ = true;
    if (shared_by_ != nullptr && leads_) shared_by_->expect_hand_over();
  }

  Array<Vec<Time>> held_;     // By timeline.
  Array<Point<N>> frontier_;  // All of those together.
  bool moved_ = false;
  Counts<Failure> failures_;
  Transit* shared_by_ = nullptr;
  bool leads_ = true;
};

// A reduction's result or its failure, so that a failure can be taken back like a result.
template <class R>
using Outcome = Pair<Option<R>, String>;

template <class R, class Call>
Outcome<R> outcome_of(const Call& call) {
  try {
    return {call(), {}};
  } catch (const Error& error) {
    return {{}, String(error.what())};
  }
}

// The rounds of a cycle on a timeline. Each operator says when it is next due; a round opens once
// nothing is in flight, so that all that earlier rounds derive has arrived.
class TimedRounds : Rounds {
 public:
  static constexpr i64 kInFlight = -1;
  static constexpr i64 kNever = INT64_MAX;

  using Rounds::Rounds;

  i64 open() const { return open_; }
  static i64 earliest(std::initializer_list<i64> due) {
    i64 least = kNever;
    for (const i64 round : due) least = round < least ? round : least;
    return least;
  }
  bool again(i64 due) {
    open_ = due;
    if (open_ != kNever && open_ != kInFlight) check(open_);
    return open_ != kNever;
  }

 private:
  i64 open_ = kInFlight;
};

}  // namespace hf
