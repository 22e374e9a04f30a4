// Sums of floats without rounding, so that deleting a row undoes adding it exactly.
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
