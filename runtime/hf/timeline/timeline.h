// What a program with timelines includes, and the operators that keep no history by key.
#pragma once

#include "hf/timeline/as_of.h"
#include "hf/timeline/timed_threshold.h"

namespace hf {

// Delays items by a round, on a loop that has no reduction to do so. Changes that cancel must not
// go round for ever, so each round's are added up.
template <class T, size_t M>
class TimedQueue {
 public:
  explicit TimedQueue(Site site) : sums_(site) {}

  void push(const T& item, const Timed<M>& weight) {
    agenda_.push(weight.time.at[M - 1], {item, weight});
  }
  i64 due() const { return agenda_.next(); }

  template <class Emit>
  void run(i64 round, const Emit& emit) {
    if (agenda_.next() != round) return;
    for (const Pair<T, Timed<M>>& change : agenda_.take()) {
      sums_.push({change._0, change._1.time}, change._1.diff);
    }
    for (const Phase phase : kPhases) {
      sums_.release(phase, [&](const Pair<T, Point<M>>& change, i64 diff) {
        Timed<M> weight = {change._1, diff};
        ++weight.time.at[M - 1];
        emit(change._0, weight);
      });
    }
  }
  static size_t bytes() { return 0; }

 private:
  Agenda<Pair<T, Timed<M>>> agenda_;
  Counts<Pair<T, Point<M>>> sums_;
};

// changes(): holds each change until its time is complete.
template <class T, size_t N>
class TimedChanges {
 public:
  explicit TimedChanges(Site site) : held_(site) {}

  void push(const T& item, const Timed<N>& weight) {
    if (held_.push({item, weight.time}, weight.diff)) held_.absorb();
    arrived_ = true;
  }

  // Calls emit(item, time, diff).
  template <class Frontier, class Emit>
  void run(const Frontier& frontier, const Emit& emit) {
    if (!std::exchange(arrived_, false) && !frontier.moved()) return;
    bool any_left = false;
    for (const Phase phase : kPhases) {
      held_.for_each(phase, [&](const Pair<T, Point<N>>& change, i64 diff) {
        if (!frontier.complete(change._1)) return void(any_left = true);
        emit(change._0, change._1, diff);
        if (frontier.bounded()) emitted_.push(change, diff);
      });
    }
    if (any_left) {
      for (const auto& change : emitted_) held_.push(change._0, wrapping_negate(change._1));
      held_.absorb();
    } else {
      held_.clear();
    }
    emitted_.clear();
  }

  size_t bytes() const { return held_.bytes(); }
  void checkpoint(Stores& stores) { held_.checkpoint(stores); }

 private:
  Counts<Pair<T, Point<N>>> held_;
  Array<Pair<Pair<T, Point<N>>, i64>> emitted_;
  bool arrived_ = false;
};

}  // namespace hf
