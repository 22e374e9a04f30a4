#include "hf/analytics/retractable.h"

namespace hf::agg {

void MovingMedian::add_real(f64 x, i64 weight) {
  values.add(x, weight);
  rows += weight;
  if (hf::less(x, middle)) rows_below += weight;
  if (rows <= 0) return;
  const i64 wanted = (rows - 1) / 2;
  while (rows_below > wanted) {
    const Pair<f64, i64>& lower = *values.below(middle);
    middle = lower._0;
    rows_below -= lower._1;
  }
  for (i64 here = values.count(middle); rows_below + here <= wanted;) {
    const Pair<f64, i64>& higher = *values.above(middle);
    middle = higher._0;
    rows_below += std::exchange(here, higher._1);
  }
}

Option<f64> MovingMedian::result() const {
  if (rows <= 0) return {};
  const bool covers_both = rows_below + values.count(middle) > rows / 2;
  return some(covers_both ? middle : midpoint(middle, values.above(middle)->_0));
}

}  // namespace hf::agg
