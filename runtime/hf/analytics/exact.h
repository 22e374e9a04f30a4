// Sums of floats without rounding, so that deleting a row undoes adding it exactly, and the order
// of the rows leaves no trace.
#pragma once

#include "hf/analytics/accumulators.h"

namespace hf::agg {

// mantissa × 2^exponent, plus digits in base 2^32. Terms gather in the mantissa, which is enough
// for everyday data. It spills into the digits only when their magnitudes are too far apart for it.
struct ExactNumber {
  Wide mantissa;
  Vec<i32> digits;  // Lowest first. Each has a sign of its own.
  i32 exponent;
  i32 lowest;  // The power of the base that the first digit stands for.
  HF_FIELDS(mantissa, digits, exponent, lowest)

  // Adds term × 2^power × weight.
  void add(i128 term, int power, i64 weight);
  void merge(const ExactNumber& other);
  f64 rounded() const;
  // Refuses powers that no sum of floats or of their squares has.
  void decode(Reader& in);
};

struct ExactSum {
  ExactNumber finite;
  // A NaN counts as both.
  i64 plus_infinities;
  i64 minus_infinities;
  HF_FIELDS(finite, plus_infinities, minus_infinities)

  void add(f64 x, i64 weight = 1);
  void merge(const ExactSum& other);
  bool is_finite() const { return plus_infinities == 0 && minus_infinities == 0; }
  f64 real() const;
  f64 result(Site) const { return real(); }
};

// A number as the sum of two floats, since one cannot hold every 64-bit integer.
struct Unrounded {
  f64 value;
  f64 excess;  // Zero, but for an integer beyond 2^53.

  template <class T>
  static Unrounded of(T x) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      constexpr T kLimb = T{1} << 53;
      return {as_real(x % kLimb), as_real(x - x % kLimb)};
    } else {
      return {as_real(x), 0};
    }
  }
};

// From Σx and Σx², whose cancellation is harmless when nothing has been rounded.
struct ExactVariance {
  ExactSum sum;
  ExactNumber squares;
  i64 rows;
  HF_FIELDS(sum, squares, rows)

  // Takes an integer as the nearest float.
  void add(auto x, i64 weight = 1) { add_number({as_real(x), 0}, weight); }
  void add_number(Unrounded x, i64 weight);
  void merge(const ExactVariance& other);
  Option<f64> result() const;
};

struct ExactIntegerVariance : ExactVariance {
  void add(auto x, i64 weight = 1) { add_number(Unrounded::of(x), weight); }
};

// Covariance and correlation, of pairs of numbers.
struct ExactComoments {
  ExactVariance xs;
  ExactVariance ys;
  ExactNumber products;
  HF_FIELDS(xs, ys, products)

  void add(const auto& point, i64 weight = 1) {
    add_numbers(Unrounded::of(point._0), Unrounded::of(point._1), weight);
  }
  void add_numbers(Unrounded x, Unrounded y, i64 weight);
  void merge(const ExactComoments& other);
  Option<f64> covariance() const;
  Option<f64> correlation() const;
};

}  // namespace hf::agg
