#include "hf/values/decimal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "hf/values/text.h"

namespace hf::decimal {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<i128, kMostDigits + 1> powers{};
  for (size_t i = 0; i < powers.size(); ++i) powers[i] = power_of_ten(static_cast<int>(i));
  return powers;
}();

std::string_view take_digit_run(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Gives the one that it took, or 0.
char take_one_of(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.front()) == characters.npos) return 0;
  const char taken = text.front();
  text.remove_prefix(1);
  return taken;
}

}  // namespace

bool fits(i128 units, int precision) {
  return -kPowersOfTen[precision] < units && units < kPowersOfTen[precision];
}

i128 rescale(i128 units, int from_scale, int to_scale) {
  if (to_scale >= from_scale) {
    const int more = to_scale - from_scale;
    return fits(units, kMostDigits - more) ? units * kPowersOfTen[more] : kTooLarge;
  }
  const i128 step = kPowersOfTen[from_scale - to_scale];
  return (units + (units < 0 ? -step : step) / 2) / step;
}

i128 from_float(f64 value, int scale) {
  return std::isfinite(value) ? parse(text::of_float(value), scale).units : kTooLarge;
}

f64 to_float(i128 units, int scale) {
  // Both operands are exact, so the division rounds correctly.
  constexpr int kExactDigits = 15;
  if (fits(units, kExactDigits) && scale <= kExactDigits) {
    return static_cast<f64>(static_cast<i64>(units)) /
           static_cast<f64>(static_cast<i64>(kPowersOfTen[scale]));
  }
  return text::parse_float(text_of(units, scale)).value_or(kNaN);
}

int compare(i128 a, int scale_of_a, i128 b, int scale_of_b) {
  if (scale_of_a > scale_of_b) return -compare(b, scale_of_b, a, scale_of_a);
  const i128 scaled = rescale(a, scale_of_a, scale_of_b);
  if (scaled == kTooLarge) return a < 0 ? -1 : 1;
  return scaled < b ? -1 : scaled != b;
}

std::string text_of(i128 units, int scale) {
  std::string text;
  u128 rest = units < 0 ? -static_cast<u128>(units) : static_cast<u128>(units);
  for (int place = 0; rest != 0 || place <= scale; ++place, rest /= 10) {
    if (place == scale && scale != 0) text += '.';
    text += static_cast<char>('0' + static_cast<int>(rest % 10));
  }
  if (units < 0) text += '-';
  std::ranges::reverse(text);
  return text;
}

Parsed parse(std::string_view text, int scale) {
  const bool negative = take_one_of(text, "+-") == '-';
  std::string digits(take_digit_run(text));
  i64 wanted = static_cast<i64>(digits.size()) + scale;  // How many of the digits make the units.
  if (take_one_of(text, ".")) digits += take_digit_run(text);
  if (take_one_of(text, "eE")) {
    const std::optional<i64> exponent = text::parse_signed(std::exchange(text, {}));
    if (!exponent) return {};
    wanted += std::clamp<i64>(*exponent, INT32_MIN, INT32_MAX);
  }
  if (digits.empty() || !text.empty()) return {};

  const size_t zeros = digits.find_first_not_of('0');
  if (zeros == digits.npos) return {.is_number = true};
  digits.erase(0, zeros);
  wanted -= static_cast<i64>(zeros);
  if (wanted > kMostDigits) return {.is_number = true, .units = kTooLarge};
  if (wanted < 0) return {.is_number = true, .is_exact = false};
  const auto kept = static_cast<size_t>(wanted);
  digits.resize(std::max(digits.size(), kept + 1), '0');
  i128 units = 0;
  for (size_t i = 0; i < kept; ++i) units = units * 10 + (digits[i] - '0');
  units += digits[kept] >= '5';
  return {true, digits.find_first_not_of('0', kept) == digits.npos, negative ? -units : units};
}

Shape shape(int precision, int scale) {
  return {.kind = Shape::Kind::Decimal,
          .precision = static_cast<u8>(precision),
          .scale = static_cast<u8>(scale)};
}

void fail_overflow(Site site, int precision, int scale) {
  const std::string type =
      "Decimal<" + std::to_string(precision) + ", " + std::to_string(scale) + ">";
  hf::fail_overflow(site, type.c_str());
}

void Total::add(i128 units, i64 weight) {
  // units = upper * 2^64 + lower, and each product fits in 128 bits.
  const i128 upper = (units >> 64) * weight;
  add(i128{static_cast<u64>(units)} * weight);
  add_bits(static_cast<u128>(upper) << 64, static_cast<u64>(upper >> 64));
}

i128 Total::get() const {
  const auto total = static_cast<i128>(lower());
  return high == (total < 0 ? ~u64{0} : 0) ? total : kTooLarge;
}

}  // namespace hf::decimal
