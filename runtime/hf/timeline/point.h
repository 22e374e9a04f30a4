// Partially ordered times. Inside a cycle a time has one more coordinate, last: the round.
#pragma once

#include "hf/state/weights.h"
#include "hf/values/tuple.h"

namespace hf {

// A tuple of so many i64.
Shape point_shape(size_t coordinates);

// As a value it is ordered lexicographically, which puts each time after all that precede it.
template <size_t N>
struct Point {
  i64 at[N];

  // Coordinate by coordinate.
  bool precedes(const Point& other) const {
    bool all = true;
    for (size_t i = 0; i < N; ++i) all &= at[i] <= other.at[i];
    return all;
  }
  Point join(Point other) const {
    for (size_t i = 0; i < N; ++i) other.at[i] = at[i] > other.at[i] ? at[i] : other.at[i];
    return other;
  }
  Point meet(Point other) const {
    for (size_t i = 0; i < N; ++i) other.at[i] = at[i] < other.at[i] ? at[i] : other.at[i];
    return other;
  }
  // The first M coordinates, with zeros for any that are missing.
  template <size_t M>
  Point<M> resized() const {
    Point<M> other = {};
    for (size_t i = 0; i < N && i < M; ++i) other.at[i] = at[i];
    return other;
  }

  bool equals(const Point& other) const { return std::memcmp(at, other.at, sizeof at) == 0; }
  int compare(const Point& other) const {
    for (size_t i = 0; i < N; ++i) {
      if (at[i] != other.at[i]) return at[i] < other.at[i] ? -1 : 1;
    }
    return 0;
  }
  u64 hash_onto(u64 seed) const {
    for (const i64 coordinate : at) seed = mix(mix(seed, coordinate), 0);
    return seed;
  }
  void encode(Bytes& out) const { out.put(*this); }
  void decode(Reader& in) {
    for (i64& coordinate : at) {
      coordinate = in.get<i64>();
      if (coordinate < 0) fail_decoding("a time is negative");
    }
  }
  static Shape shape() { return point_shape(N); }
};

// The weight of an item on a timeline: its count changes by `diff` at `time`.
template <size_t N>
struct Timed {
  Point<N> time;
  i64 diff;
  HF_FIELDS(time, diff)
};

template <size_t N>
Timed<N> times(const Timed<N>& a, const Timed<N>& b, Site site) {
  return {a.time.join(b.time), times(a.diff, b.diff, site)};
}
template <size_t N>
Timed<N + 1> enter(const Timed<N>& weight) {
  return {weight.time.template resized<N + 1>(), weight.diff};
}
template <size_t N>
Timed<N - 1> leave(const Timed<N>& weight) {
  return {weight.time.template resized<N - 1>(), weight.diff};
}

// Calls visit(coordinate) on each part of a time as programs write it.
template <class Time, class Visit>
void for_each_coordinate(Time& time, const Visit& visit) {
  if constexpr (std::is_integral_v<Time>) {
    visit(time);
  } else if constexpr (std::is_same_v<Time, Timestamp>) {
    visit(time.nanos);
  } else {
    time.fields([&](auto&... parts) { (for_each_coordinate(parts, visit), ...); });
  }
}

template <size_t N, class Time>
Point<N> to_point(Time time, Site site) {
  Point<N> point = {};
  i64* next = point.at;
  for_each_coordinate(time, [&](auto coordinate) {
    *next = static_cast<i64>(coordinate);
    if (*next++ < 0) fail(site, "a time must not be negative, before 1970, or above 2^63 - 1");
  });
  return point;
}

template <class Time, size_t N>
Time from_point(const Point<N>& point) {
  Time time = {};
  const i64* next = point.at;
  for_each_coordinate(time, [&]<class C>(C& coordinate) { coordinate = static_cast<C>(*next++); });
  return time;
}

}  // namespace hf
