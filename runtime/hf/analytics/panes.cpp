#include "hf/analytics/panes.h"

#include <algorithm>

namespace hf {
namespace {

i64 clamp_to_time(i128 time) {
  return static_cast<i64>(std::clamp<i128>(time, INT64_MIN, INT64_MAX));
}

}  // namespace

i128 floor_to_multiple(i128 time, i64 step) { return time - (time % step + step) % step; }

Panes::Panes(Duration width, Duration step, Duration lateness, Site site)
    : width_(checked_span(width, site)),
      step_(checked_span(step, site)),
      lateness_(checked_lateness(lateness, site)),
      site_(site) {
  if (width_ / step_ > kMostOverlap) {
    fail(site, "a window's width may be at most " + std::to_string(kMostOverlap) + " steps");
  }
}

i128 Panes::first_window_after(i128 time) const {
  return floor_to_multiple(time - width_, step_) + step_;
}

void Panes::look_up(i64 time) {
  const i128 earliest = first_window_after(time);
  const i128 latest = floor_to_multiple(time, step_);
  recent_from_ = clamp_to_time(std::max(latest, earliest - step_ + width_));
  recent_to_ = clamp_to_time(std::min(latest + step_, earliest + width_));
  // With a step greater than the width, a time may be in no window at all.
  recent_ = {kNoSlot, earliest <= latest && earliest < first_open_};
  const i128 earliest_open = std::max(earliest, first_open_);
  if (earliest_open > latest) return;
  check_window(earliest_open, latest + width_, site_);
  recent_.slot = slot_of(recent_from_);
}

u32 Panes::slot_of(i64 start) {
  if (!slots_.contains(start))
    slots_.insert(start, vacant_.empty() ? static_cast<u32>(slots_.size()) : *vacant_.pop());
  return *slots_.get(start);
}

bool Panes::close_next(const Option<Timestamp>& time, Closed& closed) {
  recent_from_ = recent_to_ = 0;
  const i128 watermark = time.has_value() ? time->nanos - i128{lateness_} : kAfterAllTime;
  const i128 start = slots_.empty()
                         ? kAfterAllTime
                         : std::max(first_window_after(slots_.first()->_0), first_unsent_);
  if (start + width_ > watermark) {
    if (time.has_value()) first_open_ = std::max(first_open_, first_window_after(watermark));
    first_unsent_ = first_open_;
    return false;
  }
  first_unsent_ = start + step_;
  closed = {static_cast<i64>(start), clamp_to_time(start + width_)};
  return true;
}

u32 Panes::free_next() {
  if (slots_.empty() || slots_.first()->_0 >= first_unsent_) return kNoSlot;
  vacant_.push(*slots_.remove(slots_.first()->_0));
  return *vacant_.last();
}

void Panes::free_all() {
  slots_ = {};
  vacant_ = {};
  recent_from_ = recent_to_ = 0;
}

void Panes::catch_up_with(const Panes& other) {
  first_unsent_ = first_open_ = std::max(first_open_, other.first_open_);
}

const Pair<i64, u32>* Panes::first_in(i128 from, i128 to) const {
  const Pair<i64, u32>* pane =
      from <= INT64_MIN ? slots_.first() : slots_.around(clamp_to_time(from - 1)).above;
  return pane != nullptr && pane->_0 < to ? pane : nullptr;
}

void Panes::checkpoint(Stores& stores) {
  stores.wide_value("first_open", first_open_);
  if (stores.loading()) first_unsent_ = first_open_;
}

}  // namespace hf
