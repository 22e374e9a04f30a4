// Sums of floats without rounding, so that deleting a row undoes adding it exactly.
#pragma once

#include "hf/analytics/accumulators.h"

namespace hf::agg {

// mantissa × 2^exponent.
struct Scaled {
  f64 mantissa;
  int exponent;
};

// A number of any size in base 2^32, with digits from -2^31 to 2^31 - 1: none needs a sign.
struct BigNumber {
  Vec<i32> digits;  // Lowest first.
  i32 lowest;       // The power of the base that the first stands for.
  HF_FIELDS(digits, lowest)

  void add(i128 mantissa, int exponent);
  void add_product(const BigNumber& a, const BigNumber& b, i64 factor);
  // To the nearest 53 bits.
  Scaled rounded() const;

 private:
  void add_at(int power, i128 amount);
};

// Terms gather in 128 bits, which is enough for everyday data. They spill into a BigNumber only when
// their magnitudes are too far apart for that.
struct ExactNumber {
  Wide mantissa;
  BigNumber spilled;
  i32 exponent;
  HF_FIELDS(mantissa, spilled, exponent)

  // Adds term × 2^power × weight.
  void add(i128 term, int power, i64 weight);
  BigNumber whole() const;
  f64 rounded() const;
};

struct ExactSum {
  ExactNumber finite;
  // A NaN counts as both.
  i64 plus_infinities;
  i64 minus_infinities;
  HF_FIELDS(finite, plus_infinities, minus_infinities)

  void add(f64 x, i64 weight);
  f64 real() const;
  f64 result(Site) const { return real(); }
};

// From Σx and Σx², whose cancellation is harmless when nothing has been rounded.
struct ExactVariance {
  ExactSum sum;
  ExactNumber squares;
  i64 rows;
  HF_FIELDS(sum, squares, rows)

  void add(auto x, i64 weight) { add_real(as_real(x), weight); }
  void add_real(f64 x, i64 weight);
  Option<f64> result() const;
};

}  // namespace hf::agg
