// The program's time: now(), the timers of source_interval, and random().
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "hf/host/flow.h"
#include "hf/io/bytes.h"

namespace hf::host {

class Clock {
 public:
  // A scripted clock stands at 1970, with its timers not started, until it is set.
  explicit Clock(bool scripted);
  Clock(const Clock&) = delete;

  // A timer fires when the clock starts, and then every `interval`.
  Timer& add_timer(int64_t interval, const char* site);

  // False if that would turn it back.
  bool set(int64_t now);
  void begin_tick();
  // Constant until the next tick begins.
  int64_t now();

  bool has_timers() const { return !timers_.empty(); }
  bool timers_running() const { return !timers_.empty() && !stopped_; }
  // Timers fire no more after the next tick's time, and count as ended from that tick.
  void stop_timers() { stopping_ = true; }
  bool timers_end_next() const { return timers_running() && stopping_; }
  // For timeout(): asks for a tick at that time. It holds until the next tick begins.
  void set_alarm(int64_t time) { alarm_ = std::min(alarm_, time); }
  bool has_alarm() const { return alarm_ != INT64_MAX && !stopping_; }
  // When a timer fires or the alarm goes.
  std::optional<int64_t> next_due() const;
  // How long that is, by the real clock.
  std::optional<int64_t> until_next_timer() const;

  int64_t restarts() const { return restarts_; }
  void note_restart() { ++restarts_; }

  uint64_t seed() const { return random_; }
  void set_seed(uint64_t seed) { random_ = seed; }
  double random();

  void save(std::string& out) const;
  void restore(io::ByteReader in);
  // Begins a tick again, from what save() wrote just after it had begun and now() was known.
  void repeat_tick(io::ByteReader in);

 private:
  struct Interval : Timer {
    Interval(Clock& owner, int64_t nanos, const char* place)
        : clock(owner), period(nanos), site(place) {}
    std::optional<int64_t> take() override;
    bool ended() override { return clock.stopped_; }

    Clock& clock;
    int64_t period;
    const char* site;
    std::optional<int64_t> next;
    int64_t until = INT64_MIN;  // It may fire up to this time.
  };

  bool scripted_;
  bool known_ = false;  // Whether now_ has been read in this tick, or ever set by the script.
  bool stopping_ = false, stopped_ = false;
  int64_t now_ = 0, alarm_ = INT64_MAX, restarts_ = 0;
  uint64_t random_ = 0;
  std::deque<Interval> timers_;
};

}  // namespace hf::host
