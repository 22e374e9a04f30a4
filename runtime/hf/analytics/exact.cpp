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
  void subtract_product(const Columns& a, const Columns& b) {
    for (i64 i = a.from_; i < a.to_; ++i) {
      for (i64 j = b.from_; j < b.to_; ++j) at(i + j) -= i64{a.digit(i)} * b.digit(j);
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

// A product with an infinity or a NaN is left out: the sums have counted those.
void add_product(ExactNumber& total, Unrounded x, Unrounded y, i64 weight) {
  if (!std::isfinite(x.value) || !std::isfinite(y.value)) return;
  const auto add = [&](f64 left, f64 right) {
    const Dyadic a = dyadic_of(left);
    const Dyadic b = dyadic_of(right);
    total.add(i128{a.odd} * b.odd, a.power + b.power, weight);
  };
  add(x.value, y.value);
  if (x.excess == 0 && y.excess == 0) return;
  add(x.value, y.excess);
  add(x.excess, y.value);
  add(x.excess, y.excess);
}

// n Σxy - Σx Σy, which is n² times the covariance.
Scaled comoment(const ExactNumber& products, const ExactVariance& xs, const ExactVariance& ys) {
  Columns all;
  all.add_multiple(Columns(products), xs.rows);
  all.subtract_product(Columns(xs.sum.finite), Columns(ys.sum.finite));
  all.carry();
  return all.rounded();
}

Option<f64> covariance_of(const ExactNumber& products, const ExactVariance& xs,
                          const ExactVariance& ys) {
  if (xs.rows == 0) return {};
  if (!xs.sum.is_finite() || !ys.sum.is_finite()) return some(kNaN);
  const Scaled near = comoment(products, xs, ys);
  return some(std::ldexp(near.mantissa / (as_real(xs.rows) * as_real(xs.rows)), near.exponent));
}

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

void ExactNumber::merge(const ExactNumber& other) {
  if (other.digits.empty()) return add(other.mantissa.get(), other.exponent, 1);
  Columns all(*this);
  all.add_multiple(Columns(other), 1);
  all.store(*this);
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

void ExactSum::merge(const ExactSum& other) {
  finite.merge(other.finite);
  plus_infinities = wrapping_add(plus_infinities, other.plus_infinities);
  minus_infinities = wrapping_add(minus_infinities, other.minus_infinities);
}

f64 ExactSum::real() const {
  if (plus_infinities != 0) return minus_infinities != 0 ? kNaN : kInfinity;
  return minus_infinities != 0 ? -kInfinity : finite.rounded();
}

void ExactVariance::add_number(Unrounded x, i64 weight) {
  rows = wrapping_add(rows, weight);
  sum.add(x.value, weight);
  if (x.excess != 0) sum.add(x.excess, weight);
  add_product(squares, x, x, weight);
}

void ExactVariance::merge(const ExactVariance& other) {
  rows = wrapping_add(rows, other.rows);
  sum.merge(other.sum);
  squares.merge(other.squares);
}

Option<f64> ExactVariance::result() const { return covariance_of(squares, *this, *this); }

void ExactComoments::add_numbers(Unrounded x, Unrounded y, i64 weight) {
  xs.add_number(x, weight);
  ys.add_number(y, weight);
  add_product(products, x, y, weight);
}

void ExactComoments::merge(const ExactComoments& other) {
  xs.merge(other.xs);
  ys.merge(other.ys);
  products.merge(other.products);
}

Option<f64> ExactComoments::covariance() const { return covariance_of(products, xs, ys); }

Option<f64> ExactComoments::correlation() const {
  if (xs.rows == 0) return {};
  if (!xs.sum.is_finite() || !ys.sum.is_finite()) return some(kNaN);
  const Scaled xx = comoment(xs.squares, xs, xs);
  const Scaled xy = comoment(products, xs, ys);
  const Scaled yy = comoment(ys.squares, ys, ys);
  // The exponents stay apart from the mantissas, so that no scale of the columns can overflow.
  const int exponent = xx.exponent + yy.exponent;
  const f64 spread = std::sqrt(std::ldexp(xx.mantissa * yy.mantissa, exponent & 1));
  const f64 ratio = std::ldexp(xy.mantissa / spread, xy.exponent - (exponent >> 1));
  return some(std::clamp(ratio, -1.0, 1.0));
}

}  // namespace hf::agg
