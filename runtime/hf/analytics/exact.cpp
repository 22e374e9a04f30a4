#include "hf/analytics/exact.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hf::agg {
namespace {

constexpr int kDigitBits = 32;
// The square of any f64, times two counts, lies well within 2^±(32 × kReach).
constexpr i64 kReach = 80;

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

// mantissa × 2^exponent.
struct Scaled {
  f64 mantissa;
  int exponent;
};

// Long arithmetic on the stack. A column is wide enough to take many products before a carry.
class Columns {
 public:
  Columns() = default;  // Only the columns in use are ever set.
  explicit Columns(const ExactNumber& number) {
    for (size_t i = 0; i < number.digits.size(); ++i) {
      at(number.lowest + static_cast<i64>(i)) = number.digits[i];
    }
    add(number.mantissa.get(), number.exponent);
    carry();
  }

  void add(i128 mantissa, i64 exponent) {
    if (mantissa == 0) return;
    const i64 power = floor_div(exponent, kDigitBits);
    const i64 scale = i64{1} << floor_mod(exponent, kDigitBits);
    at(power) += i128{static_cast<u64>(mantissa)} * scale;
    at(power + 2) += (mantissa >> 64) * scale;
  }
  // These two take numbers that have carried.
  void add_multiple(const Columns& a, i64 factor) {
    for (i64 i = a.from_; i < a.to_; ++i) at(i) += i128{a.digit(i)} * factor;
  }
  void subtract_square(const Columns& a) {
    for (i64 i = a.from_; i < a.to_; ++i) {
      for (i64 j = a.from_; j < a.to_; ++j) at(i + j) -= i64{a.digit(i)} * a.digit(j);
    }
  }

  // Makes each column a digit, from -2^31 to 2^31 - 1, with no zeros at either end.
  void carry() {
    i128 rest = 0;
    for (i64 i = from_; i < to_ || rest != 0; ++i) {
      rest += at(i);
      at(i) = static_cast<i32>(rest);
      rest = (rest - digit(i)) >> kDigitBits;
    }
    while (from_ < to_ && digit(to_ - 1) == 0) --to_;
    while (from_ < to_ && digit(from_) == 0) ++from_;
  }

  void store(ExactNumber& number) {
    carry();
    while (!number.digits.empty()) number.digits.pop();
    for (i64 i = from_; i < to_; ++i) number.digits.push(digit(i));
    number.lowest = static_cast<i32>(from_);
    number.mantissa = {};
  }

  // To the nearest 53 bits. Three digits have more; of the rest, only the sign can break a tie.
  Scaled rounded() const {
    i64 i = to_;
    i128 top = 0;
    while (i > std::max(from_, to_ - 3)) top = top * (i64{1} << kDigitBits) + digit(--i);
    const int exponent = static_cast<int>(i) * kDigitBits;
    while (i > from_ && digit(i - 1) == 0) --i;
    const int rest = i == from_ ? 0 : digit(i - 1) < 0 ? -1 : 1;
    return {static_cast<f64>(2 * top + rest), exponent - 1};
  }

 private:
  i32 digit(i64 power) const { return static_cast<i32>(columns_[power + kReach]); }
  i128& at(i64 power) {
    if (power < from_ || power >= to_) widen(power);
    return columns_[power + kReach];
  }
  void widen(i64 power) {
    if (power < -kReach || power >= kReach) fail_decoding("an exact sum is out of range");
    if (from_ == to_) from_ = to_ = power;
    while (from_ > power) columns_[--from_ + kReach] = 0;
    while (to_ <= power) columns_[to_++ + kReach] = 0;
  }

  i128 columns_[2 * kReach];
  i64 from_ = 0, to_ = 0;
};

}  // namespace

void ExactNumber::add(i128 term, int power, i64 weight) {
  if (term == 0) return;
  // The test is crude because a checked 128-bit product needs a library that clang may not link.
  const bool fits = term == static_cast<i64>(term) || (weight >= -(1 << 20) && weight <= 1 << 20);
  if (fits) {
    if (mantissa.get() == 0) exponent = power;
    const int finer = std::min(exponent, power);
    i128 held = mantissa.get();
    i128 added = term * weight;
    if (shift_left(held, exponent - finer) && shift_left(added, power - finer) &&
        !__builtin_add_overflow(held, added, &held)) {
      mantissa = Wide::of(held);
      exponent = finer;
      return;
    }
  }
  Columns all(*this);
  all.add(i128{static_cast<u64>(term)} * weight, power);
  all.add((term >> 64) * weight, power + 64);
  all.store(*this);
}

void ExactNumber::decode(Reader& in) {
  fields([&](auto&... parts) { (hf::decode(in, parts), ...); });
  if (std::abs(i64{exponent}) > kReach * kDigitBits || lowest < -kReach ||
      lowest + static_cast<i64>(digits.size()) > kReach) {
    fail_decoding("an exact sum is out of range");
  }
}

f64 ExactNumber::rounded() const {
  const Scaled near = digits.empty() ? Scaled{static_cast<f64>(mantissa.get()), exponent}
                                     : Columns(*this).rounded();
  return std::ldexp(near.mantissa, near.exponent);
}

void ExactSum::add(f64 x, i64 weight) {
  if (std::isfinite(x)) {
    const Dyadic parts = dyadic_of(x);
    finite.add(parts.odd, parts.power, weight);
    return;
  }
  if (!(x < 0)) plus_infinities = wrapping_add(plus_infinities, weight);
  if (!(x > 0)) minus_infinities = wrapping_add(minus_infinities, weight);
}

f64 ExactSum::real() const {
  if (plus_infinities != 0) return minus_infinities != 0 ? kNaN : kInfinity;
  return minus_infinities != 0 ? -kInfinity : finite.rounded();
}

void ExactVariance::add_real(f64 x, i64 weight) {
  rows = wrapping_add(rows, weight);
  sum.add(x, weight);
  if (!std::isfinite(x)) return;
  const Dyadic parts = dyadic_of(x);
  squares.add(i128{parts.odd} * parts.odd, 2 * parts.power, weight);
}

Option<f64> ExactVariance::result() const {
  if (rows == 0) return {};
  if (sum.plus_infinities != 0 || sum.minus_infinities != 0) return some(kNaN);
  Columns spread;  // n Σx² - (Σx)², which is n² times the variance.
  spread.add_multiple(Columns(squares), rows);
  spread.subtract_square(Columns(sum.finite));
  spread.carry();
  const Scaled near = spread.rounded();
  return some(std::ldexp(near.mantissa / (as_real(rows) * as_real(rows)), near.exponent));
}

}  // namespace hf::agg
