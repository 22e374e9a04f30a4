// Arithmetic on decimals. It is done in 256 bits, where nothing overflows, and then tested against
// the result's type.
#pragma once

#include "compiler/interp/arithmetic.h"

namespace hfc::interp {

bool fits_digits(Wide units, Digits digits);

// Add, Sub, Mul and Rem.
Value decimal_binary(const Operation& at, Builtin builtin, const Value& a, const Value& b);
Value decimal_sum(const Operation& at, const Items& numbers);
// Cast or Widen, where either type is a Decimal.
Value decimal_cast(const Operation& at, const Type& from, const Value& value);
int compare_decimals(const Value& a, int scale_of_a, const Value& b, int scale_of_b);

}  // namespace hfc::interp
