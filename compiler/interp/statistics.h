// Statistics of columns of numbers, in integer arithmetic of whatever width they need. Only the
// last steps round, and as the runtime's exact accumulators do, so the two agree to the last bit.
#pragma once

#include "compiler/interp/value.h"

namespace hfc::interp {

double as_real(const Value& number);

double exact_sum(const Items& column);
// These take columns of equal length, and not empty.
double covariance(const Items& xs, const Items& ys);
double correlation(const Items& xs, const Items& ys);

}  // namespace hfc::interp
