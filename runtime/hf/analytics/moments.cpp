#include "hf/analytics/moments.h"

#include <algorithm>
#include <cmath>

namespace hf::agg {

void Comoments::merge(const Comoments& other) {
  if (rows == 0 || other.rows == 0) {
    if (rows == 0) *this = other;
    return;
  }
  const f64 dx = other.mean_x - mean_x;
  const f64 dy = other.mean_y - mean_y;
  const f64 share = other.rows / (rows + other.rows);
  xx += other.xx + dx * dx * rows * share;
  xy += other.xy + dx * dy * rows * share;
  yy += other.yy + dy * dy * rows * share;
  mean_x += dx * share;
  mean_y += dy * share;
  rows += other.rows;
}

Option<f64> Comoments::correlation() const {
  if (rows == 0) return {};
  if (!std::isnormal(xx) || !std::isnormal(yy)) return some(kNaN);
  // One root, where the product is in range, gives exactly 1 for a column and itself.
  const f64 spread = std::isnormal(xx * yy) ? std::sqrt(xx * yy) : std::sqrt(xx) * std::sqrt(yy);
  return some(std::clamp(xy / spread, -1.0, 1.0));
}

}  // namespace hf::agg
