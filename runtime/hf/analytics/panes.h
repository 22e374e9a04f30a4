// The bookkeeping of hopping windows, which knows times but no keys or accumulators.
//
// The starts and ends of windows cut time into panes, and every window is a run of whole panes. A
// row is added to its one pane, however many windows overlap there, and a window that closes merges
// its panes. Only panes that have rows exist; each has a slot, where the caller keeps its groups.
#pragma once

#include "hf/analytics/watermark.h"
#include "hf/state/stores.h"
#include "hf/values/collections.h"

namespace hf {

i128 floor_to_multiple(i128 time, i64 step);

class Panes {
 public:
  static constexpr u32 kNoSlot = ~u32{0};
  static constexpr i64 kMostOverlap = 1'000'000;

  Panes(Duration width, Duration step, Duration lateness, Site site);

  struct Placement {
    u32 slot;   // kNoSlot if none of the row's windows is open.
    bool late;  // Whether any has closed.
  };
  Placement place(Timestamp time) {
    if (time.nanos < recent_from_ || time.nanos >= recent_to_) look_up(time.nanos);
    return recent_;
  }

  // Whether seeing this time closes a window, be it empty.
  bool is_due(Timestamp time) const { return time.nanos - i128{lateness_} >= first_open_ + width_; }

  // It has the panes that start in [start, end).
  struct Closed {
    i64 start, end;
  };
  // Closes the next window that has rows and that `time` closes; or, with no time, any next window.
  // Call it until it gives false, and free_next() after each.
  bool close_next(const Option<Timestamp>& time, Closed& closed);
  // Gives the slot of a pane that no later window needs, which the caller must empty; or kNoSlot.
  u32 free_next();
  // The caller must empty them all.
  void free_all();
  // Closes the windows that the other has. This one must have no panes.
  void catch_up_with(const Panes& other);
  // The start and slot of the first pane that starts in [from, to), or null.
  const Pair<i64, u32>* first_in(i128 from, i128 to) const;

  i64 width() const { return width_; }
  i64 step() const { return step_; }
  i64 lateness() const { return lateness_; }
  Site site() const { return site_; }

  // By the pane's start.
  const Map<i64, u32>& slots() const { return slots_; }
  // Makes the pane if need be. A new slot is one that was freed, or else the next number.
  u32 slot_of(i64 start);
  // Saves or loads how far windows have closed.
  void checkpoint(Stores& stores);

 private:
  void look_up(i64 time);
  // The start of the first window that ends after `time`.
  i128 first_window_after(i128 time) const;

  i64 width_, step_, lateness_;
  Site site_;
  i128 first_open_ = kBeforeAllTime;  // The start of the first window the watermark has not passed.
  i128 first_unsent_ = kBeforeAllTime;  // Likewise, but further on while windows are closing.
  Map<i64, u32> slots_;
  Vec<u32> vacant_;

  // The answer for the pane of the last row, which the next usually shares.
  i64 recent_from_ = 0, recent_to_ = 0;
  Placement recent_ = {};
};

}  // namespace hf
