#include "hf/analytics/retractable.h"

namespace hf::agg {

// While the counts make sense, the finger always has a value to move to.
void MovingMedian::add_real(f64 x, i64 weight) {
  values.add(x, weight);
  rows = wrapping_add(rows, weight);
  if (hf::less(x, middle)) rows_below = wrapping_add(rows_below, weight);
  if (rows <= 0) return;
  const i64 wanted = (rows - 1) / 2;
  while (rows_below > wanted) {
    const Pair<f64, i64>* lower = values.below(middle);
    if (!lower) return;
    middle = lower->_0;
    rows_below = wrapping_add(rows_below, wrapping_negate(lower->_1));
  }
  for (i64 here = values.count(middle); wrapping_add(rows_below, here) <= wanted;) {
    const Pair<f64, i64>* higher = values.above(middle);
    if (!higher) return;
    middle = higher->_0;
    rows_below = wrapping_add(rows_below, std::exchange(here, higher->_1));
  }
}

void MovingMedian::merge(const MovingMedian& other) {
  other.values.for_each([&](f64 x, i64 count) { add_real(x, count); });
}

Option<f64> MovingMedian::result() const {
  if (rows <= 0) return {};
  const bool covers_both = wrapping_add(rows_below, values.count(middle)) > rows / 2;
  const Pair<f64, i64>* higher = covers_both ? nullptr : values.above(middle);
  return some(higher ? midpoint(middle, higher->_0) : middle);
}

void MovingMedian::decode(Reader& in) {
  *this = {};
  for (const Pair<f64, i64>& entry : decoded<Vec<Pair<f64, i64>>>(in)) add_real(entry._0, entry._1);
}

}  // namespace hf::agg
