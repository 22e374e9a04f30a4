#include "hf/analytics/exact.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hf::agg {
namespace {

constexpr int kDigitBits = 32;

// A finite float as odd × 2^power, or zero.
struct Dyadic {
  i64 odd;
  int power;
};

Dyadic dyadic_of(f64 x) {
  if (x == 0) return {0, 0};
  const u64 bits = std::bit_cast<u64>(x);
  const int biased = static_cast<int>(bits >> 52 & 0x7ff);
  const u64 mantissa = (bits & ((u64{1} << 52) - 1)) | u64{biased != 0} << 52;
  const int zeros = std::countr_zero(mantissa);
  const i64 odd = static_cast<i64>(mantissa >> zeros);
  return {x < 0 ? -odd : odd, std::max(biased, 1) - 1075 + zeros};
}

// Whether value × 2^bits fits; if so, `value` becomes that.
bool shift_left(i128& value, int bits) {
  if (bits >= 127) return value == 0;
  const i128 shifted = static_cast<i128>(static_cast<u128>(value) << bits);
  if (shifted >> bits != value) return false;
  value = shifted;
  return true;
}

}  // namespace

void BigNumber::add_at(int power, i128 amount) {
  if (amount == 0) return;
  if (digits.empty()) lowest = power;
  for (; lowest > power; --lowest) digits.insert(0, 0);
  for (size_t at = power - lowest; amount != 0; ++at) {
    while (digits.size() <= at) digits.push(0);
    i32& digit = digits.edit()[at];
    amount += digit;
    digit = static_cast<i32>(amount);
    amount = (amount - digit) >> kDigitBits;
  }
  while (!digits.empty() && *digits.last() == 0) digits.pop();
}

void BigNumber::add(i128 mantissa, int exponent) {
  const int power = static_cast<int>(floor_div(exponent, kDigitBits));
  const i64 scale = i64{1} << floor_mod(exponent, kDigitBits);
  add_at(power, i128{static_cast<u64>(mantissa)} * scale);
  add_at(power + 2, (mantissa >> 64) * scale);
}

void BigNumber::add_product(const BigNumber& a, const BigNumber& b, i64 factor) {
  for (size_t i = 0; i < a.digits.size(); ++i) {
    for (size_t j = 0; j < b.digits.size(); ++j) {
      add_at(a.lowest + b.lowest + static_cast<int>(i + j),
             i128{a.digits[i]} * b.digits[j] * factor);
    }
  }
}

Scaled BigNumber::rounded() const {
  // Three digits have more than 53 bits. Of the rest, only the sign can still break a tie.
  size_t at = digits.size();
  i128 top = 0;
  for (int taken = 0; taken < 3 && at > 0; ++taken) top = top * (i64{1} << kDigitBits) + digits[--at];
  const int exponent = (lowest + static_cast<int>(at)) * kDigitBits;
  while (at > 0 && digits[at - 1] == 0) --at;
  const int rest = at == 0 ? 0 : digits[at - 1] < 0 ? -1 : 1;
  return {static_cast<f64>(2 * top + rest), exponent - 1};
}

void ExactNumber::add(i128 term, int power, i64 weight) {
  if (term == 0) return;
  // The test is crude because a checked 128-bit product needs a library that clang may not link.
  const bool fits = term == static_cast<i64>(term) || (weight >= -(1 << 20) && weight <= 1 << 20);
  if (!fits) {
    spilled.add(i128{static_cast<u64>(term)} * weight, power);
    spilled.add((term >> 64) * weight, power + 64);
    return;
  }
  term *= weight;
  if (mantissa.get() == 0) exponent = power;
  const int finer = std::min(exponent, power);
  i128 held = mantissa.get();
  i128 added = term;
  if (shift_left(held, exponent - finer) && shift_left(added, power - finer) &&
      !__builtin_add_overflow(held, added, &held)) {
    mantissa = Wide::of(held);
    exponent = finer;
    return;
  }
  spilled.add(mantissa.get(), exponent);
  mantissa = Wide::of(term);
  exponent = power;
}

BigNumber ExactNumber::whole() const {
  BigNumber all = spilled;
  all.add(mantissa.get(), exponent);
  return all;
}

f64 ExactNumber::rounded() const {
  const Scaled near =
      spilled.digits.empty() ? Scaled{static_cast<f64>(mantissa.get()), exponent} : whole().rounded();
  return std::ldexp(near.mantissa, near.exponent);
}

void ExactSum::add(f64 x, i64 weight) {
  if (std::isfinite(x)) {
    const Dyadic parts = dyadic_of(x);
    finite.add(parts.odd, parts.power, weight);
    return;
  }
  if (!(x < 0)) plus_infinities += weight;
  if (!(x > 0)) minus_infinities += weight;
}

f64 ExactSum::real() const {
  if (plus_infinities != 0) return minus_infinities != 0 ? kNaN : kInfinity;
  return minus_infinities != 0 ? -kInfinity : finite.rounded();
}

void ExactVariance::add_real(f64 x, i64 weight) {
  rows += weight;
  sum.add(x, weight);
  if (!std::isfinite(x)) return;
  const Dyadic parts = dyadic_of(x);
  squares.add(i128{parts.odd} * parts.odd, 2 * parts.power, weight);
}

Option<f64> ExactVariance::result() const {
  if (rows == 0) return {};
  if (sum.plus_infinities != 0 || sum.minus_infinities != 0) return some(kNaN);
  const BigNumber total = sum.finite.whole();
  BigNumber spread{};  // n Σx² - (Σx)², which is n² times the variance.
  spread.add_product(squares.whole(), {{1}, 0}, rows);
  spread.add_product(total, total, -1);
  const Scaled near = spread.rounded();
  return some(std::ldexp(near.mantissa / (as_real(rows) * as_real(rows)), near.exponent));
}

}  // namespace hf::agg
