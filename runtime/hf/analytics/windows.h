// Event-time windows. They keep accumulators, never rows, and free them on closing.
//
// Both kinds have the same members. push() calls add(state) if the row joins a window, and says
// whether the row was on time. advance() moves the watermark and flush() ends the input; both call
// emit(key, start, state) for each window that closes.
#pragma once

#include "hf/analytics/accumulators.h"
#include "hf/analytics/panes.h"
#include "hf/state/heap.h"
#include "hf/state/table.h"

namespace hf {

template <class K, class State>
class Hopping {
 public:
  Hopping(Duration width, Duration step, Duration lateness, Site site)
      : panes_(width, step, lateness, site) {}

  template <class Add>
  bool push(const K& key, Timestamp time, const Add& add) {
    const Panes::Placement place = panes_.place(time);
    if (place.slot != Panes::kNoSlot) add(state_of(place.slot, key));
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

  size_t bytes() const {
    size_t total = groups_.bytes();
    for (const Groups& groups : groups_) total += groups.bytes();
    return total;
  }
  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const Pair<i64, u32>& pane : panes_.slots()) {
        for (const Pair<K, State>& group : groups_[pane._1].entries())
          put(Timestamp{pane._0}, group._0, group._1);
      }
    };
    stores.rows("", Schema<Timestamp, K, State>{"pane, key, state"}, list,
                [&](Timestamp pane, const K& key, State& state) {
                  state_of(panes_.slot_of(pane.nanos), key) = std::move(state);
                });
    panes_.checkpoint(stores);
  }

 private:
  using Groups = Table<K, State>;

  State& state_of(u32 slot, const K& key) {
    if (slot == groups_.size()) groups_.extend(1);
    Groups& groups = groups_[slot];
    return groups[groups.add(key).id];
  }

  template <class Emit>
  [[gnu::noinline]] void close(const Option<Timestamp>& time, const Emit& emit) {
    for (Panes::Closed window{}; panes_.close_next(time, window);) {
      const Groups& whole = window.slots.size() == 1 ? groups_[window.slots[0]] : merged(window);
      whole.for_each([&](const K& key, const State& state) { emit(key, window.start, state); });
      merged_.clear();
      for (size_t i = 0; i < window.freed; ++i) groups_[window.slots[i]].clear();
    }
  }

  const Groups& merged(const Panes::Closed& window) {
    for (const u32 slot : window.slots) {
      groups_[slot].for_each([&](const K& key, const State& state) {
        agg::merge(merged_[merged_.add(key).id], state);
      });
    }
    return merged_;
  }

  Panes panes_;
  Array<Groups> groups_;  // By slot.
  Groups merged_;
};

template <class K, class State>
class Sessions {
 public:
  Sessions(Duration gap, Duration lateness, Site site)
      : gap_(checked_span(gap, site)), lateness_(checked_lateness(lateness, site)), site_(site) {}

  template <class Add>
  bool push(const K& key, Timestamp time, const Add& add) {
    if (time.nanos < watermark_) return false;
    check_window(time.nanos, i128{time.nanos} + gap_, site_);
    const i64 end = time.nanos + gap_;
    Open& open = open_[open_.add(key).id];

    // A key's sessions never overlap, so the row can touch only its two neighbours.
    const auto near = open.around(time.nanos);
    const bool extends = near.at_most && time.nanos < near.at_most->_1.end;
    const i64 start = extends ? near.at_most->_0 : time.nanos;
    Option<Session> next;
    if (near.above && near.above->_0 < end) next = open.remove(near.above->_0);
    if (!extends) {
      open.insert(start, {});
      due_.push(end, {key, start});
    }
    Session& session = open.edit(start);
    if (!extends || session.end < end) session.end = end;
    if (next.has_value()) session.absorb(*next);
    add(session.state);
    ++session.rows;
    return true;
  }
  template <class Emit>
  void advance(Timestamp time, const Emit& emit) {
    if (time.nanos - i128{lateness_} <= watermark_) return;
    watermark_ = time.nanos - i128{lateness_};
    if (!due_.empty() && due_.top()._0 <= watermark_) close(watermark_, emit);
  }
  template <class Emit>
  void flush(const Emit& emit) {
    close(kAfterAllTime, emit);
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
    due_.checkpoint(stores, "due");
    stores.wide_value("watermark", watermark_);
  }

 private:
  struct Session {
    i64 end;
    u64 rows;
    State state;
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
