#include "hf/program/clock.h"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "hf/system/time.h"
#include "hf/values/error.h"
#include "hf/values/scalars.h"

namespace hf::host {

Clock::Clock(bool scripted) : scripted_(scripted) {
  if (!scripted) random_ = read_clock(CLOCK_REALTIME) ^ static_cast<uint64_t>(getpid()) << 40;
}

Timer& Clock::add_timer(int64_t interval, const char* site) {
  if (interval <= 0) fail(site, "the interval of source_interval must be positive");
  return timers_.emplace_back(*this, interval, site);
}

bool Clock::set(int64_t now) {
  if (known_ && now < now_) return false;
  now_ = now;
  known_ = true;
  return true;
}

void Clock::begin_tick() {
  known_ &= scripted_;
  alarm_ = INT64_MAX;
  if (!timers_running()) return;
  stopped_ = stopping_;
  if (scripted_ && !known_) return;
  for (Interval& timer : timers_) {
    timer.until = now();
    if (!timer.next) timer.next = timer.until;
    constexpr i128 kMostFirings = 100'000'000;
    if ((i128{timer.until} - *timer.next) / timer.period > kMostFirings) {
      fail(timer.site, "the clock has jumped by more than 100 million of this timer's intervals");
    }
  }
}

int64_t Clock::now() {
  if (!known_ && !scripted_) {
    now_ = std::max(now_, read_clock(CLOCK_REALTIME));
    known_ = true;
  }
  return now_;
}

std::optional<int64_t> Clock::Interval::take() {
  if (!next || *next > until || *next == INT64_MAX) return std::nullopt;
  const int64_t fired = *next;
  if (__builtin_add_overflow(fired, period, &*next)) next = INT64_MAX;
  return fired;
}

std::optional<int64_t> Clock::next_due() const {
  std::optional<int64_t> due = has_alarm() ? std::optional(alarm_) : std::nullopt;
  if (!timers_running()) return due;
  for (const Interval& timer : timers_)
    due = std::min(due.value_or(INT64_MAX), timer.next.value_or(0));
  return due;
}

std::optional<int64_t> Clock::until_next_timer() const {
  const std::optional<int64_t> due = scripted_ ? std::nullopt : next_due();
  if (!due) return std::nullopt;
  const int64_t now = read_clock(CLOCK_REALTIME);
  return std::max(*due, now) - now;
}

// SplitMix64: its whole state is the seed.
double Clock::random() {
  uint64_t bits = random_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

void Clock::save(std::string& out) const {
  io::put_bits(out, now_);
  io::put_bits(out, random_);
  io::put_bits(out, known_, 1);
  io::put_bits(out, stopped_, 1);
  io::put_bits(out, timers_.size(), 4);
  for (const Interval& timer : timers_) {
    io::put_bits(out, timer.period);
    io::put_bits(out, timer.next.has_value(), 1);
    io::put_bits(out, timer.next.value_or(0));
  }
  io::put_bits(out, alarm_);
  io::put_bits(out, restarts_);
}

void Clock::restore(io::ByteReader in) {
  now_ = in.bits();
  random_ = in.bits();
  known_ = in.bits(1);
  stopping_ = stopped_ = in.bits(1);
  // Timers may have changed places, come or gone, but those of one period are alike. Zero stands
  // for any.
  std::vector<Interval*> left;
  for (Interval& timer : timers_) left.push_back(&timer);
  for (uint64_t count = in.bits(4); count > 0; --count) {
    const auto period = static_cast<int64_t>(in.bits());
    const bool started = in.bits(1);
    const auto next = static_cast<int64_t>(in.bits());
    const auto timer =
        period == 0 ? left.begin() : std::ranges::find(left, period, &Interval::period);
    if (timer == left.end()) continue;
    (*timer)->next = started ? std::optional(next) : std::nullopt;
    left.erase(timer);
  }
  if (in.rest().empty()) return;
  alarm_ = in.bits();
  restarts_ = in.bits() & INT32_MAX;
}

void Clock::repeat_tick(io::ByteReader in) {
  restore(in);
  for (Interval& timer : timers_) timer.until = now_;
}

}  // namespace hf::host
