// Brings one key's output history into line with its input history.
//
// The input can differ from one time to another only at the least upper bounds of its times, and
// has changed only at or after a seed: the time of a new update. The sweep visits those bounds in
// lexicographic order, making each from two times that it has passed. At each that follows a seed,
// it compares what the input there reduces to with what the output so far adds up to.
#pragma once

#include "hf/state/heap.h"
#include "hf/timeline/point.h"
#include "hf/values/sort.h"

namespace hf {

// `Logic` has add(state, value, diff), and results(state, time, give), which calls
// give(result, count) for each result.
template <class V, class State, class R, size_t N>
class Sweep {
 public:
  using Results = Array<Pair<R, i64>>;

  // Seeds come first. What precedes all of them needs no telling apart.
  void seed(const Point<N>& time) {
    floor_ = events_.empty() ? time : floor_.meet(time);
    events_.push(time, i64{0}, Kind::Seed);
  }
  void input(const V& value, const Point<N>& time, i64 diff) {
    record(time, diff, Kind::Input, value);
  }
  void output(const R& result, const Point<N>& time, i64 diff) {
    record(time, diff, Kind::Output, V{}, result);
  }

  // Stands for a whole history that precedes all seeds: what its input and output add up to.
  void resume(const State& state, const Results& results) {
    base_ = state;
    for (const Pair<R, i64>& entry : results) base_results_.push(entry);
  }

  // Calls correct(result, time, diff) for each change that the output needs, and forgets the key.
  template <class Logic, class Correct>
  void run(const Logic& logic, const Correct& correct, Site site) {
    if (events_.size() == 1) {
      evaluate(floor_, logic, correct, site);
    } else {
      sweep(logic, correct, site);
    }
    events_.truncate(0);
    passed_.truncate(0);
    base_results_.truncate(0);
    base_ = {};
  }

  static void count(Results& results, const R& result, i64 diff, Site site) {
    for (Pair<R, i64>& entry : results) {
      if (!hf::equal(entry._0, result)) continue;
      entry._1 = add_counts(entry._1, diff, site);
      if (entry._1 != 0) return;
      std::swap(entry, results.back());
      return results.truncate(results.size() - 1);
    }
    if (diff != 0) results.push(result, diff);
  }

 private:
  // What precedes the floor has been passed from the start. Most often that is everything.
  template <class... Rest>
  void record(const Point<N>& time, const Rest&... rest) {
    (time.precedes(floor_) ? passed_ : events_).push(time.join(floor_), rest...);
  }

  template <class Logic, class Correct>
  [[gnu::noinline]] void sweep(const Logic& logic, const Correct& correct, Site site) {
    sort_events();
    for (size_t next = 0; next < events_.size() || !bounds_.empty();) {
      const bool at_event = next < events_.size() &&
                            (bounds_.empty() || events_[next].time.compare(bounds_.top()._0) <= 0);
      const Point<N> now = at_event ? events_[next].time : bounds_.top()._0;
      while (!bounds_.empty() && bounds_.top()._0.equals(now)) bounds_.pop();
      for (; next < events_.size() && events_[next].time.equals(now); ++next) pass(events_[next]);

      if (!follows_seed(now)) {
        for (const Point<N>& seed : seeds_) bounds_.push(seed.join(now), {});
        continue;
      }
      evaluate(now, logic, correct, site);
      for (const Point<N>& seed : seeds_) bound(seed, now);
      for (const Event& event : passed_) bound(event.time, now);
      if (passed_.size() > kFewEvents && next < events_.size()) retire(lowest_[next], logic, site);
    }
    seeds_.clear();
  }

  static constexpr size_t kFewEvents = tuned(12, 2);
  enum class Kind : u8 { Seed, Input, Output };
  struct Event {
    Point<N> time;
    i64 diff;
    Kind kind;
    V value = {};
    R result = {};
  };

  void sort_events() {
    const auto earlier = [](const Event& a, const Event& b) { return a.time.compare(b.time) < 0; };
    if (events_.size() > kFewEvents) {
      hf::stable_sort(events_.begin(), events_.size(), earlier);
    } else {
      for (size_t i = 1; i < events_.size(); ++i) {
        for (size_t j = i; j > 0 && earlier(events_[j], events_[j - 1]); --j) {
          std::swap(events_[j], events_[j - 1]);
        }
      }
    }
    lowest_.truncate(0);
    for (const Event& event : events_) lowest_.push(event.time);
    for (size_t i = lowest_.size(); i-- > 1;) lowest_[i - 1] = lowest_[i - 1].meet(lowest_[i]);
  }

  bool follows_seed(const Point<N>& time) const {
    for (const Point<N>& seed : seeds_) {
      if (seed.precedes(time)) return true;
    }
    return false;
  }

  void pass(const Event& event) {
    if (event.kind != Kind::Seed) {
      passed_.push(event);
    } else if (!follows_seed(event.time)) {
      seeds_.push(event.time);
    }
  }

  void bound(const Point<N>& passed, const Point<N>& now) {
    if (!passed.precedes(now)) bounds_.push(passed.join(now), {});
  }

  // Adds the passed events up to a time. Insertions go first, so that no count is ever negative.
  template <class Logic>
  void accumulate(const Point<N>& time, const Logic& logic, State& state, Results& results,
                  Site site) const {
    for (const bool insertions : {true, false}) {
      for (const Event& event : passed_) {
        if ((event.diff > 0) != insertions || !event.time.precedes(time)) continue;
        event.kind == Kind::Input ? logic.add(state, event.value, event.diff)
                                  : count(results, event.result, event.diff, site);
      }
    }
  }

  template <class Logic, class Correct>
  void evaluate(const Point<N>& now, const Logic& logic, const Correct& correct, Site site) {
    State state = base_;
    for (const Pair<R, i64>& entry : base_results_) excess_.push(entry);
    accumulate(now, logic, state, excess_, site);
    logic.results(state, now, [&](const R& result, i64 n) {
      count(excess_, result, wrapping_negate(n), site);
    });
    for (const Pair<R, i64>& entry : excess_) {
      passed_.push(now, wrapping_negate(entry._1), Kind::Output, V{}, entry._0);
      correct(entry._0, now, wrapping_negate(entry._1));
    }
    excess_.truncate(0);
  }

  // Events that precede every time still to come are added up once, not at each.
  template <class Logic>
  void retire(Point<N> lowest, const Logic& logic, Site site) {
    for (const auto& entry : bounds_) lowest = lowest.meet(entry._0);
    // Elsewhere, a compacted history need not add up to a multiset.
    if (!follows_seed(lowest)) return;
    accumulate(lowest, logic, base_, base_results_, site);
    size_t kept = 0;
    for (Event& event : passed_) {
      if (!event.time.precedes(lowest)) std::swap(passed_[kept++], event);
    }
    passed_.truncate(kept);
  }

  Point<N> floor_ = {};
  Array<Event> events_, passed_;
  Array<Point<N>> lowest_;  // The meet of each event's time and all later ones.
  Array<Point<N>> seeds_;   // The minimal ones among those passed.
  Heap<Point<N>, Unit> bounds_;
  State base_ = {};
  Results base_results_, excess_;
};

}  // namespace hf
