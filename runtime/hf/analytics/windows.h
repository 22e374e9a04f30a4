// Event-time windows. They keep accumulators, never rows, and free them on closing.
//
// Both kinds have the same members. push() calls add(state) if the row joins a window, and says
// whether the row was on time. advance() moves the watermark and flush() ends the input; both call
// emit(key, start, state) for each window that closes.
//
// A blank() one holds partial states, for window_transit.h. It closes nothing: skip_to() only moves
// its watermark, and it must be drained first if that closes_panes_at() the time. drain() calls
// put(key, extent, state) for all that it has, which another one can adopt().
#pragma once

#include "hf/analytics/accumulators.h"
#include "hf/analytics/panes.h"
#include "hf/state/heap.h"
#include "hf/state/table.h"

namespace hf {

template <class K, class S>
class Hopping {
 public:
  using Key = K;
  using State = S;
  using Extent = Timestamp;  // The start of a pane.

  Hopping(Duration width, Duration step, Duration lateness, Site site)
      : panes_(width, step, lateness, site) {
    const i64 steps = panes_.width() / panes_.step();
    while (steps >> kRunBits * (levels_ + 1) >= kLeastRuns) ++levels_;
  }

  template <class Add>
  bool push(const K& key, Timestamp time, const Add& add) {
    const Panes::Placement place = panes_.place(time);
    if (place.slot == Panes::kNoSlot) return !place.late;
    add(state_of(place.slot, key));
    if (!runs_.empty() && time.nanos < runs_end_) [[unlikely]] {
      for (i64 level = 1; level <= levels_; ++level) runs_.erase(run_at(time.nanos, level));
    }
    return !place.late;
  }
  template <class Emit>
  void advance(Timestamp time, const Emit& emit) {
    if (panes_.is_due(time)) close(some(time), emit);
  }
  template <class Emit>
  void flush(const Emit& emit) {
    close({}, emit);
  }

  Hopping blank() const {
    return {{panes_.width()}, {panes_.step()}, {panes_.lateness()}, panes_.site()};
  }
  void catch_up_with(const Hopping& other) { panes_.catch_up_with(other.panes_); }
  bool closes_panes_at(Timestamp time) const { return panes_.is_due(time); }
  void skip_to(Timestamp time) {
    if (Panes::Closed none{}; panes_.is_due(time)) panes_.close_next(some(time), none);
  }
  template <class Put>
  void drain(const Put& put) {
    for (const Pair<i64, u32>& pane : panes_.slots()) {
      groups_[pane._1].for_each(
          [&](const K& key, const State& state) { put(key, Timestamp{pane._0}, state); });
      groups_[pane._1].clear();
    }
    panes_.free_all();
  }
  void adopt(const K& key, Timestamp pane, const State& partial) {
    push(key, pane, [&](State& state) { agg::merge(state, partial); });
  }

  size_t bytes() const {
    size_t total = groups_.bytes();
    for (const Groups& groups : groups_) total += groups.bytes();
    for (const Pair<Run, Groups>& run : runs_.entries()) total += run._1.bytes();
    return total;
  }
  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const Pair<i64, u32>& pane : panes_.slots()) {
        for (const Pair<K, State>& group : groups_[pane._1].entries())
          put(Timestamp{pane._0}, group._0, group._1);
      }
    };
    stores.rows(
        "", Schema<Timestamp, K, State>{"pane, key, state"}, list,
        [&](Timestamp pane, const K& key, State& state) {
          state_of(panes_.slot_of(pane.nanos), key) = std::move(state);
        },
        [](const auto& row) -> const K& { return row._1; });
    panes_.checkpoint(stores);
  }

 private:
  using Groups = Table<K, State>;

  // A wide window is put together from runs of 8, 64, 512… steps, each merged once. Runs lie at
  // multiples of their length, so how a float sum rounds does not depend on which are at hand.
  using Run = Pair<i64, i64>;  // Its level, and its number among those of that level.
  static constexpr i64 kRunBits = tuned(3, 1), kLeastRuns = tuned(4, 1);

  i64 length_of(i64 level) const { return panes_.step() << kRunBits * level; }
  Run run_at(i64 time, i64 level) const {
    return {level, static_cast<i64>(floor_to_multiple(time, length_of(level)) / length_of(level))};
  }

  State& state_of(u32 slot, const K& key) {
    if (slot == groups_.size()) groups_.extend(1);
    Groups& groups = groups_[slot];
    return groups[groups.add(key).id];
  }

  template <class Emit>
  [[gnu::noinline]] void close(const Option<Timestamp>& time, const Emit& emit) {
    for (Panes::Closed window{}; panes_.close_next(time, window);) {
      const Pair<i64, u32>* first = panes_.first_in(window.start, window.end);
      const bool is_alone = !panes_.first_in(first->_0 + i128{1}, window.end);
      if (!is_alone) gather(window.start, window.end, levels_, merged_);
      (is_alone ? groups_[first->_1] : merged_).for_each([&](const K& key, const State& state) {
        emit(key, Timestamp{window.start}, state);
      });
      merged_.clear();
      for (u32 slot; (slot = panes_.free_next()) != Panes::kNoSlot;) groups_[slot].clear();
      while (!run_starts_.empty() && run_starts_.top()._0 <= window.start) {
        runs_.erase(run_starts_.pop()._1);
      }
    }
  }

  // Merges the panes that start in [from, to), by way of runs up to a level.
  void gather(i128 from, i128 to, i64 highest, Groups& into) {
    while (const Pair<i64, u32>* pane = panes_.first_in(from, to)) {
      i64 level = highest;
      const auto start = [&] { return floor_to_multiple(pane->_0, length_of(level)); };
      while (level > 0 && (start() < from || start() + length_of(level) > to)) --level;
      from = level == 0 ? pane->_0 + i128{1} : start() + length_of(level);
      const Groups& part = level == 0 ? groups_[pane->_1] : merged_run(start(), level);
      part.for_each(
          [&](const K& key, const State& state) { agg::merge(into[into.add(key).id], state); });
    }
  }

  const Groups& merged_run(i128 start, i64 level) {
    const Run run = run_at(static_cast<i64>(start), level);
    if (const u32 id = runs_.find(run); id != kMissing) return runs_[id];
    Groups merged;
    const i128 end = start + length_of(level);
    gather(start, end, level - 1, merged);
    run_starts_.push(static_cast<i64>(start), run);
    if (end > runs_end_) runs_end_ = end;
    return runs_[runs_.add(run).id] = std::move(merged);
  }

  Panes panes_;
  Array<Groups> groups_;  // By slot.
  Groups merged_;
  i64 levels_ = 0;
  Table<Run, Groups> runs_;
  Heap<i64, Run> run_starts_;
  i128 runs_end_ = kBeforeAllTime;  // No run reaches beyond.
};

template <class K, class S>
class Sessions {
 public:
  using Key = K;
  using State = S;
  struct Extent {
    i64 start, end;
    u64 rows;
  };

  Sessions(Duration gap, Duration lateness, Site site)
      : gap_(checked_span(gap, site)), lateness_(checked_lateness(lateness, site)), site_(site) {}

  template <class Add>
  bool push(const K& key, Timestamp time, const Add& add) {
    if (time.nanos < watermark_) return false;
    check_window(time.nanos, i128{time.nanos} + gap_, site_);
    add(session_over(key, {time.nanos, time.nanos + gap_, 1}));
    return true;
  }
  template <class Emit>
  void advance(Timestamp time, const Emit& emit) {
    skip_to(time);
    if (!due_.empty() && due_.top()._0 <= watermark_) close(watermark_, emit);
  }
  template <class Emit>
  void flush(const Emit& emit) {
    close(kAfterAllTime, emit);
  }

  Sessions blank() const { return {{gap_}, {lateness_}, site_}; }
  void catch_up_with(const Sessions& other) {
    if (other.watermark_ > watermark_) watermark_ = other.watermark_;
  }
  static bool closes_panes_at(Timestamp /*time*/) { return false; }
  void skip_to(Timestamp time) {
    if (time.nanos - i128{lateness_} > watermark_) watermark_ = time.nanos - i128{lateness_};
  }
  template <class Put>
  void drain(const Put& put) {
    for (const Pair<K, Open>& key : open_.entries()) {
      for (const auto& [start, session] : key._1)
        put(key._0, Extent{start, session.end, session.rows}, session.state);
    }
    open_.clear();
    due_.clear();
  }
  void adopt(const K& key, Extent extent, const State& partial) {
    agg::merge(session_over(key, extent), partial);
  }

  size_t bytes() const { return open_.bytes() + due_.bytes() + open_.size() * sizeof(Session); }
  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const Pair<K, Open>& key : open_.entries()) {
        for (const auto& [start, session] : key._1)
          put(key._0, Timestamp{start}, Timestamp{session.end}, session.rows, session.state);
      }
    };
    stores.rows("", Schema<K, Timestamp, Timestamp, u64, State>{"key, start, end, rows, state"},
                list,
                [&](const K& key, Timestamp start, Timestamp end, u64 rows, const State& state) {
                  open_[open_.add(key).id].insert(start.nanos, {end.nanos, rows, state});
                });
    due_.checkpoint(stores, "due", [](const auto& row) -> const K& { return row._1._0; });
    stores.wide_value("watermark", watermark_);
  }

 private:
  struct Session {
    i64 end;
    u64 rows = 0;
    State state = {};
    HF_FIELDS(end, rows, state)

    // The smaller goes into the larger, or rows in reverse order would take quadratic time.
    void absorb(Session& later) {
      if (later.rows > rows) std::swap(state, later.state);
      agg::merge(state, later.state);
      rows += later.rows;
      end = later.end;
    }
  };
  using Open = Map<i64, Session>;  // By start.

  // Joins the sessions that some rows touch, or starts one. A key's sessions never overlap.
  State& session_over(const K& key, Extent rows) {
    Open& open = open_[open_.add(key).id];
    auto near = open.around(rows.start);
    const bool extends = near.at_most && rows.start < near.at_most->_1.end;
    const i64 start = extends ? near.at_most->_0 : rows.start;
    bool reaches_next = near.above && near.above->_0 < rows.end;
    if (!extends) {
      open.insert(start, {rows.end});
      due_.push(rows.end, {key, start});
    }
    while (reaches_next) {
      Option<Session> next = open.remove(open.around(start).above->_0);
      open.edit(start).absorb(*next);
      near = open.around(start);
      reaches_next = near.above && near.above->_0 < rows.end;
    }
    Session& session = open.edit(start);
    if (session.end < rows.end) session.end = rows.end;
    session.rows += rows.rows;
    return session.state;
  }

  // A session is filed once, under the end that it had then, and refiled if that has since moved.
  template <class Emit>
  [[gnu::noinline]] void close(i128 watermark, const Emit& emit) {
    while (!due_.empty() && due_.top()._0 <= watermark) {
      const Pair<K, i64> name = due_.pop()._1;
      const u32 id = open_.find(name._0);
      const Session* session = id == kMissing ? nullptr : open_[id].get(name._1);
      if (session == nullptr) continue;  // An earlier one has absorbed it.
      if (session->end > watermark) {
        due_.push(session->end, name);
        continue;
      }
      emit(name._0, Timestamp{name._1}, session->state);
      open_[id].remove(name._1);
      if (open_[id].empty()) open_.erase(name._0);
    }
  }

  i64 gap_, lateness_;
  Site site_;
  i128 watermark_ = kBeforeAllTime;
  Table<K, Open> open_;
  Heap<i64, Pair<K, i64>> due_;  // The key and start of each session, by end.
};

}  // namespace hf
