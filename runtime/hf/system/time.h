// Clocks for our own deadlines. The time that a program sees is hf/program/clock.h.
#pragma once

#include <cstdint>
#include <ctime>

#include "hf/values/scalars.h"

namespace hf::host {

constexpr int64_t kForever = INT64_MAX;

inline int64_t read_clock(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * kNanosPerSecond + time.tv_nsec;
}

inline int64_t steady_nanos() { return read_clock(CLOCK_MONOTONIC); }
// A few milliseconds behind steady_nanos(), and far cheaper.
inline int64_t coarse_nanos() { return read_clock(CLOCK_MONOTONIC_COARSE); }

}  // namespace hf::host
