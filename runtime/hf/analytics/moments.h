// Variance, covariance and correlation of rows that only arrive, in one pass and a few floats.
//
// Each works on the distances of the values from the first one. So the digits that all values
// share cost no precision, and a constant column has no spread at all.
#pragma once

#include "hf/analytics/accumulators.h"

namespace hf::agg {

// x - origin. Integers are subtracted before they are rounded.
template <class T>
f64 distance_from(T origin, T x) {
  if constexpr (std::is_same_v<T, f64>) {
    return x - origin;
  } else {
    i64 near = 0;
    if (!__builtin_sub_overflow(x, origin, &near)) return as_real(near);
    return static_cast<f64>(i128{x} - origin);
  }
}

template <class T>
struct ShiftedVariance {
  T origin;
  Variance distances;
  HF_FIELDS(origin, distances)

  void add(T x) {
    if (distances.rows == 0) origin = x;
    distances.add(distance_from(origin, x));
  }
  void merge(const ShiftedVariance& other) {
    if (distances.rows == 0) origin = other.origin;
    Variance moved = other.distances;
    moved.mean += distance_from(origin, other.origin);
    distances.merge(moved);
  }
  Option<f64> result() const { return distances.result(); }
};

// Welford's and Chan's methods for two columns.
struct Comoments {
  f64 rows;
  f64 mean_x, mean_y;
  f64 xx, xy, yy;  // Sums of the products of the distances from the means.
  HF_FIELDS(rows, mean_x, mean_y, xx, xy, yy)

  void add(f64 x, f64 y) {
    const f64 dx = x - mean_x;
    const f64 dy = y - mean_y;
    const f64 share = 1 / ++rows;
    mean_x += dx * share;
    mean_y += dy * share;
    xx += dx * (x - mean_x);
    xy += dx * (y - mean_y);
    yy += dy * (y - mean_y);
  }
  void merge(const Comoments& other);
  Option<f64> covariance() const { return rows > 0 ? some(xy / rows) : Option<f64>(); }
  // NaN if a column is constant, or if its squared distances are beyond the range of a float.
  Option<f64> correlation() const;
};

// `Point` is a pair of numbers.
template <class Point>
struct ShiftedComoments {
  Point origin;
  Comoments distances;
  HF_FIELDS(origin, distances)

  void add(const Point& point) {
    if (distances.rows == 0) origin = point;
    distances.add(distance_from(origin._0, point._0), distance_from(origin._1, point._1));
  }
  void merge(const ShiftedComoments& other) {
    if (distances.rows == 0) origin = other.origin;
    Comoments moved = other.distances;
    moved.mean_x += distance_from(origin._0, other.origin._0);
    moved.mean_y += distance_from(origin._1, other.origin._1);
    distances.merge(moved);
  }
  Option<f64> covariance() const { return distances.covariance(); }
  Option<f64> correlation() const { return distances.correlation(); }
};

}  // namespace hf::agg
