#include "compiler/interp/decimals.h"

#include <llvm/ADT/APInt.h>

#include "hf/values/decimal.h"
#include "hf/values/text.h"

namespace hfc::interp {
namespace {

using llvm::APInt;

constexpr unsigned kExactBits = 256;

APInt exactly(Wide number) {
  return APInt(128, {static_cast<uint64_t>(number), static_cast<uint64_t>(number >> 64)})
      .sext(kExactBits);
}

APInt ten_to_the(int exponent) { return exactly(hf::decimal::power_of_ten(exponent)); }

Value narrowed(const Operation& at, const APInt& units) {
  if (units.abs().uge(ten_to_the(Digits::kMost))) return checked(at, hf::decimal::kTooLarge);
  const auto high = static_cast<int64_t>(units.extractBitsAsZExtValue(64, 64));
  return checked(at, Wide{high} << 64 | units.extractBitsAsZExtValue(64, 0));
}

}  // namespace

bool fits_digits(Wide units, Digits digits) {
  return exactly(units).abs().ult(ten_to_the(digits.precision));
}

Value decimal_binary(const Operation& at, Builtin builtin, const Value& a, const Value& b) {
  const APInt x = exactly(a.integer());
  const APInt y = exactly(b.integer());
  if (builtin == Builtin::Mul) return narrowed(at, x * y);
  if (builtin != Builtin::Rem) return narrowed(at, builtin == Builtin::Add ? x + y : x - y);
  if (y.isZero()) at.fail("division by zero");
  return narrowed(at, x.srem(y));
}

Value decimal_sum(const Operation& at, const Items& numbers) {
  APInt total = exactly(0);
  for (const Value& number : numbers) total += exactly(number.integer());
  return narrowed(at, total);
}

Value decimal_cast(const Operation& at, const Type& from, const Value& value) {
  const int scale = at.types()[at.type].digits.scale;
  if (from.kind == TypeKind::F64) return checked(at, hf::decimal::from_float(value.real(), scale));
  if (at.kind() == TypeKind::F64) {
    const std::string text = hf::decimal::text_of(value.integer(), from.digits.scale);
    return Value::real(hf::text::parse_float(text).value_or(0));
  }
  if (at.kind() != TypeKind::Decimal) {
    const Wide whole = value.integer() / hf::decimal::power_of_ten(from.digits.scale);
    return unary(at, Builtin::Cast, Value::integer(whole));
  }
  const APInt scaled = exactly(value.integer()) * ten_to_the(scale);
  const APInt step = ten_to_the(from.digits.scale);
  const APInt size = (scaled.abs() + step.lshr(1)).udiv(step);
  return narrowed(at, scaled.isNegative() ? -size : size);
}

int compare_decimals(const Value& a, int scale_of_a, const Value& b, int scale_of_b) {
  const APInt x = exactly(a.integer()) * ten_to_the(scale_of_b);
  const APInt y = exactly(b.integer()) * ten_to_the(scale_of_a);
  return x.slt(y) ? -1 : int{x != y};
}

}  // namespace hfc::interp
