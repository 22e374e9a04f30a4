#include "compiler/interp/statistics.h"

#include <llvm/ADT/APInt.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace hfc::interp {
namespace {

constexpr int kFloatDigits = std::numeric_limits<double>::digits;
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

// mantissa × 2^exponent.
template <class Mantissa>
struct Binary {
  Mantissa mantissa;
  int exponent;
};

// A column of finite numbers, each as a whole multiple of 2^unit_.
class WholeColumn {
 public:
  explicit WholeColumn(const Items& column) {
    for (const Value& x : column) numbers_.push_back(split(x));
    if (numbers_.empty()) return;
    const auto [finest, coarsest] = std::ranges::minmax(numbers_, {}, &Binary<Wide>::exponent);
    unit_ = finest.exponent;
    bits_ += static_cast<unsigned>(coarsest.exponent - unit_);
  }

  int unit() const { return unit_; }
  size_t size() const { return numbers_.size(); }
  unsigned bits() const { return bits_; }  // Enough for the sum.

  llvm::APInt at(size_t row, unsigned bits) const {
    const auto [mantissa, exponent] = numbers_[row];
    const llvm::APInt size(bits, static_cast<uint64_t>(mantissa < 0 ? -mantissa : mantissa));
    return (mantissa < 0 ? -size : size) << static_cast<unsigned>(exponent - unit_);
  }
  llvm::APInt sum(unsigned bits) const {
    llvm::APInt total(bits, 0);
    for (size_t row = 0; row < size(); ++row) total += at(row, bits);
    return total;
  }

 private:
  static Binary<Wide> split(const Value& x) {
    if (x.kind() != Value::Kind::Real) return {x.integer(), 0};
    int exponent = 0;
    const double fraction = std::frexp(x.real(), &exponent);
    return {static_cast<Wide>(std::ldexp(fraction, kFloatDigits)), exponent - kFloatDigits};
  }

  std::vector<Binary<Wide>> numbers_;
  int unit_ = 0;
  unsigned bits_ = 128;
};

// To the nearest 53 bits. Of all below the top 64, it matters only whether any is set.
Binary<double> nearest(const llvm::APInt& number, int unit) {
  const llvm::APInt size = number.abs();
  const unsigned dropped = std::max(size.getActiveBits(), 64U) - 64;
  const uint64_t sticky = size.countTrailingZeros() < dropped ? 1 : 0;
  const auto top = static_cast<double>(size.lshr(dropped).getZExtValue() | sticky);
  return {number.isNegative() ? -top : top, unit + static_cast<int>(dropped)};
}

// n Σxy - Σx Σy, which is n² times the covariance.
Binary<double> comoment(const WholeColumn& xs, const WholeColumn& ys) {
  const unsigned bits = xs.bits() + ys.bits();
  llvm::APInt products(bits, 0);
  for (size_t row = 0; row < xs.size(); ++row) products += xs.at(row, bits) * ys.at(row, bits);
  return nearest(products * xs.size() - xs.sum(bits) * ys.sum(bits), xs.unit() + ys.unit());
}

// The sum of the infinities and NaNs, and so zero if there are none.
double unbounded_part(const Items& column) {
  double total = 0;
  for (const Value& x : column) total += std::isfinite(as_real(x)) ? 0 : x.real();
  return total;
}

}  // namespace

double as_real(const Value& number) {
  return number.kind() == Value::Kind::Real ? number.real() : static_cast<double>(number.integer());
}

double exact_sum(const Items& column) {
  if (const double unbounded = unbounded_part(column); unbounded != 0) return unbounded;
  const WholeColumn whole(column);
  const Binary<double> total = nearest(whole.sum(whole.bits()), whole.unit());
  return std::ldexp(total.mantissa, total.exponent);
}

double covariance(const Items& xs, const Items& ys) {
  if (unbounded_part(xs) != 0 || unbounded_part(ys) != 0) return kNotANumber;
  const Binary<double> xy = comoment(WholeColumn(xs), WholeColumn(ys));
  const auto rows = static_cast<double>(xs.size());
  return std::ldexp(xy.mantissa / (rows * rows), xy.exponent);
}

double correlation(const Items& xs, const Items& ys) {
  if (unbounded_part(xs) != 0 || unbounded_part(ys) != 0) return kNotANumber;
  const WholeColumn left(xs);
  const WholeColumn right(ys);
  const Binary<double> xx = comoment(left, left);
  const Binary<double> xy = comoment(left, right);
  const Binary<double> yy = comoment(right, right);
  const int exponent = xx.exponent + yy.exponent;
  const double spread = std::sqrt(xx.mantissa * yy.mantissa * (exponent % 2 == 0 ? 1 : 2));
  return std::clamp(std::ldexp(xy.mantissa / spread, xy.exponent - (exponent >> 1)), -1.0, 1.0);
}

}  // namespace hfc::interp
