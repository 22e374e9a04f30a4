// Exact numbers with a fixed number of places. A Decimal<P, S> is a whole number of units of 10^-S,
// with at most P digits.
#pragma once

#include "hf/values/arithmetic.h"
#include "hf/values/option.h"
#include "hf/values/string.h"
#include "hf/values/tuple.h"

namespace hf {

// What needs no template. The interpreter and the formats share it.
namespace decimal {

inline constexpr int kMostDigits = 38;
inline constexpr int kDigitsInWord = 18;

constexpr i128 power_of_ten(int exponent) {
  i128 power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

// What the functions below give for a number that has too many digits.
inline constexpr i128 kTooLarge = power_of_ten(kMostDigits);

bool fits(i128 units, int precision);
// Rounds half away from zero.
i128 rescale(i128 units, int from_scale, int to_scale);
// Rounds the shortest digits that read back as `value`, so that 2.675 goes up.
i128 from_float(f64 value, int scale);
f64 to_float(i128 units, int scale);
int compare(i128 a, int scale_of_a, i128 b, int scale_of_b);
std::string text_of(i128 units, int scale);

struct Parsed {
  bool is_number = false;
  bool is_exact = true;  // Otherwise `units` is rounded.
  i128 units = 0;
};
// [sign] digits [. digits] [e [sign] digits]
Parsed parse(std::string_view text, int scale);

Shape shape(int precision, int scale);
[[noreturn, gnu::cold]] void fail_overflow(Site site, int precision, int scale);

// A sum in 192 bits, so that only the total need fit, whatever the order of the rows.
struct Total {
  u64 low, middle, high;

  HF_FIELDS(low, middle, high)

  void add(i128 units) { add_bits(static_cast<u128>(units), units < 0 ? ~u64{0} : 0); }
  void add(i128 units, i64 weight);
  void merge(const Total& other) { add_bits(other.lower(), other.high); }
  i128 get() const;

 private:
  u128 lower() const { return u128{middle} << 64 | low; }
  void add_bits(u128 more, u64 above) {
    const u128 sum = lower() + more;
    high += above + (sum < more);
    middle = static_cast<u64>(sum >> 64);
    low = static_cast<u64>(sum);
  }
};

}  // namespace decimal

template <int P, int S>
struct Decimal {
  static constexpr int kPrecision = P, kScale = S;
  static constexpr bool kIsWord = P <= decimal::kDigitsInWord;
  static constexpr i128 kBound = decimal::power_of_ten(P);
  using Whole = std::conditional_t<kIsWord, i64, i128>;

  u64 words[sizeof(Whole) / sizeof(u64)];  // An i128 would need a wider alignment.

  Decimal() = default;
  // Decimal<15, 2>{150} is 1.50.
  constexpr explicit Decimal(i128 units) : words{static_cast<u64>(units)} {
    if constexpr (!kIsWord) words[1] = static_cast<u64>(units >> 64);
  }
  constexpr Whole units() const {
    if constexpr (kIsWord) {
      return static_cast<i64>(words[0]);
    } else {
      return static_cast<i128>(u128{words[1]} << 64 | words[0]);
    }
  }

  static constexpr bool holds(i128 units) { return -kBound < units && units < kBound; }
  static Decimal checked(i128 units, Site site, bool overflowed = false) {
    if (overflowed || !holds(units)) decimal::fail_overflow(site, P, S);
    return Decimal(units);
  }

  bool equals(const Decimal& other) const { return units() == other.units(); }
  int compare(const Decimal& other) const { return units() < other.units() ? -1 : !equals(other); }
  u64 hash_onto(u64 seed) const { return mix(mix(seed, words[0]), kIsWord ? 0 : words[!kIsWord]); }
  void encode(Bytes& out) const { out.put(*this); }
  void decode(Reader& in) {
    *this = in.get<Decimal>();
    if (!holds(units())) fail_decoding("a decimal has too many digits");
  }
  static Shape shape() { return decimal::shape(P, S); }
};

template <class T>
concept DecimalValue = std::is_same_v<T, Decimal<T::kPrecision, T::kScale>>;

template <int P, int S>
inline Decimal<P, S> add(Decimal<P, S> a, Decimal<P, S> b, Site site) {
  i128 sum = 0;
  const bool overflowed = __builtin_add_overflow(a.units(), b.units(), &sum);
  return Decimal<P, S>::checked(sum, site, overflowed);
}

template <int P, int S>
inline Decimal<P, S> neg(Decimal<P, S> a, Site) {
  return Decimal<P, S>(-a.units());
}

template <int P, int S>
inline Decimal<P, S> abs(Decimal<P, S> a, Site site) {
  return a.units() < 0 ? hf::neg(a, site) : a;
}

template <int P, int S>
inline Decimal<P, S> sub(Decimal<P, S> a, Decimal<P, S> b, Site site) {
  return hf::add(a, hf::neg(b, site), site);
}

template <int P, int S>
inline Decimal<P, S> rem(Decimal<P, S> a, Decimal<P, S> b, Site site) {
  if (b.units() == 0) fail(site, "division by zero");
  return Decimal<P, S>(a.units() % b.units());
}

// The result's scale is the sum of the operands'.
template <DecimalValue Result>
inline Result multiply(DecimalValue auto a, DecimalValue auto b, Site site) {
  const auto x = static_cast<i64>(a.units()), y = static_cast<i64>(b.units());
  if (Result::kPrecision == decimal::kMostDigits && x == a.units() && y == b.units()) [[likely]]
    return Result(i128{x} * y);
  i128 product = 0;
  const bool overflowed = __builtin_mul_overflow(a.units(), b.units(), &product);
  return Result::checked(product, site, overflowed);
}

inline i64 compare_decimals(DecimalValue auto a, DecimalValue auto b) {
  return decimal::compare(a.units(), a.kScale, b.units(), b.kScale);
}

// An integer or a decimal, as a decimal that has room for any of its values.
template <DecimalValue To, class From>
inline To widen(From value) {
  if constexpr (DecimalValue<From>) {
    constexpr auto kFactor = To(decimal::power_of_ten(To::kScale - From::kScale)).units();
    return To(kFactor * value.units());
  } else {
    constexpr i128 kFactor = decimal::power_of_ten(To::kScale);
    return To(kFactor * value);
  }
}

// `as`, where either type is a Decimal.
template <class To, class From>
inline To cast_decimal(From value, Site site) {
  if constexpr (std::is_same_v<To, f64>) {
    return decimal::to_float(value.units(), From::kScale);
  } else if constexpr (!DecimalValue<To>) {
    return hf::cast<To>(value.units() / decimal::power_of_ten(From::kScale), site);
  } else if constexpr (std::is_same_v<From, f64>) {
    return To::checked(decimal::from_float(value, To::kScale), site);
  } else if constexpr (DecimalValue<From>) {
    return To::checked(decimal::rescale(value.units(), From::kScale, To::kScale), site);
  } else {
    return To::checked(decimal::rescale(value, 0, To::kScale), site);
  }
}

template <class Items, DecimalValue T = typename Items::Item>
T sum_decimals(const Items& items, Site site) {
  decimal::Total total{};
  for (const T item : items) total.add(item.units());
  return T::checked(total.get(), site);
}

template <int P, int S>
String to_string(Decimal<P, S> value) {
  return decimal::text_of(value.units(), S);
}

template <DecimalValue T>
Option<T> parse_decimal(const String& text) {
  const decimal::Parsed parsed = decimal::parse(text, T::kScale);
  const bool fits = parsed.is_number && parsed.is_exact && T::holds(parsed.units);
  return fits ? Option<T>(T(parsed.units)) : Option<T>();
}

}  // namespace hf
