// Checked arithmetic on numbers and times. Each failure names the .hf place that is passed in.
#pragma once

#include "hf/values/error.h"
#include "hf/values/generic.h"

namespace hf {

template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char32_t>;

template <class T>
constexpr const char* scalar_name() {
  constexpr const char* kIntegers[2][4] = {{"u8", "u16", "u32", "u64"},
                                           {"i8", "i16", "i32", "i64"}};
  if (std::is_same_v<T, char32_t>) return "char";
  if (TimeValue<T>) return std::is_same_v<T, Timestamp> ? "Timestamp" : "Duration";
  return kIntegers[std::is_signed_v<T>][__builtin_ctz(sizeof(T))];
}

[[noreturn, gnu::cold]] void fail_overflow(Site site, const char* type);
[[noreturn, gnu::cold]] void fail_division(Site site, bool by_zero, const char* type);
[[noreturn, gnu::cold]] void fail_cast(Site site, i128 value, const char* type);
[[noreturn, gnu::cold]] void fail_cast(Site site, f64 value, const char* type);

// An integer or a time as a plain integer, and back.
template <class T>
constexpr auto units(T value) {
  if constexpr (TimeValue<T>) {
    return value.nanos;
  } else {
    return value;
  }
}
template <class T>
using Units = decltype(units(T{}));

// A wide result as an integer or a time.
template <class T>
inline T checked(i128 value, Site site) {
  if (value != static_cast<Units<T>>(value)) fail_overflow(site, scalar_name<T>());
  return T{static_cast<Units<T>>(value)};
}

// These take integers of one type, or times in the combinations that make sense.
template <class A, class B>
requires Integer<A> || TimeValue<A>
inline auto add(A a, B b, Site site) {
  using Result = std::conditional_t<std::is_same_v<B, Timestamp>, B, A>;
  Units<Result> sum;
  if (__builtin_add_overflow(units(a), units(b), &sum)) fail_overflow(site, scalar_name<Result>());
  return Result{sum};
}

template <class A, class B>
inline auto sub(A a, B b, Site site) {
  using Result = std::conditional_t<std::is_same_v<B, Timestamp>, Duration, A>;
  Units<Result> rest;
  if (__builtin_sub_overflow(units(a), units(b), &rest)) fail_overflow(site, scalar_name<Result>());
  return Result{rest};
}

template <class A, class B>
inline auto mul(A a, B b, Site site) {
  using Result = std::conditional_t<TimeValue<B>, B, A>;
  Units<Result> all;
  if (__builtin_mul_overflow(units(a), units(b), &all)) fail_overflow(site, scalar_name<Result>());
  return Result{all};
}

template <class Result, class T>
inline void check_division(T a, T b, Site site) {
  bool bad = b == 0;
  if constexpr (std::is_signed_v<T>)
    bad |= b == -1 && a == static_cast<T>(u64{1} << (8 * sizeof a - 1));
  if (bad) fail_division(site, b == 0, scalar_name<Result>());
}

template <class A, class B>
inline auto div(A a, B b, Site site) {
  using Result = std::conditional_t<TimeValue<B>, i64, A>;
  check_division<Result>(units(a), units(b), site);
  return Result{static_cast<Units<Result>>(units(a) / units(b))};
}

template <class A, class B>
inline A rem(A a, B b, Site site) {
  check_division<A>(units(a), units(b), site);
  return A{static_cast<Units<A>>(units(a) % units(b))};
}

template <class T>
inline T neg(T a, Site site) {
  return checked<T>(-i128{units(a)}, site);
}

template <class T>
inline T abs(T a, Site site) {
  return hf::less(a, T{}) ? hf::neg(a, site) : a;
}

template <class T>
inline int shift_count(Integer auto bits, Site site) {
  if (static_cast<u64>(bits) >= 8 * sizeof(T)) fail(site, "overflow: the shift is out of range");
  return static_cast<int>(bits);
}
template <Integer T>
inline T shl(T a, Integer auto bits, Site site) {
  return static_cast<T>(static_cast<u64>(a) << shift_count<T>(bits, site));
}
template <Integer T>
inline T shr(T a, Integer auto bits, Site site) {
  return static_cast<T>(a >> shift_count<T>(bits, site));
}

template <Integer T>
T pow(T base, Integer auto exponent, Site site) {
  if (hf::less(exponent, {})) fail(site, "an integer cannot be raised to a negative power");
  T result = 1;
  for (u64 left = exponent; left != 0; left /= 2) {
    if (left % 2 != 0) result = hf::mul(result, base, site);
    if (left > 1) base = hf::mul(base, base, site);
  }
  return result;
}

// Rounds down to a multiple of `width`.
template <class T, class Width>
inline T bar(T value, Width width, Site site) {
  const auto step = units(width);
  if (step <= 0) fail(site, "the width of a bar must be positive");
  auto past = static_cast<decltype(units(width))>(units(value) % step);
  if (hf::less(past, {})) past += step;
  return hf::sub(value, Width{past}, site);
}

// To an integer or a char. A float loses its fraction.
template <class To, class From>
inline To cast(From value, Site site) {
  if constexpr (std::is_same_v<From, f64>) {
    constexpr f64 kBound = 2.0 * (u64{1} << (8 * sizeof(To) - 1 - std::is_signed_v<To>));
    const bool above = std::is_signed_v<To> ? value + kBound > -1.0 : value > -1.0;
    if (!above || !(value < kBound)) fail_cast(site, value, scalar_name<To>());
  } else {
    const i128 wide = value;
    const bool no_char = wide > 0x10ffff || (wide >= 0xd800 && wide <= 0xdfff);
    if (wide != static_cast<To>(value) || (std::is_same_v<To, char32_t> && no_char)) {
      fail_cast(site, wide, scalar_name<To>());
    }
  }
  return static_cast<To>(value);
}

// Adding 0.0 turns -0.0 into 0.0, where its sign would show in the result.
inline f64 div(f64 a, f64 b) { return a / (b + 0.0); }
inline f64 pow(f64 base, f64 exponent) { return __builtin_pow(base + 0.0, exponent); }
inline f64 rem(f64 a, f64 b) { return __builtin_fmod(a, b); }
inline f64 abs(f64 a) { return __builtin_fabs(a); }
inline f64 sqrt(f64 a) { return __builtin_sqrt(a); }
inline f64 ln(f64 a) { return __builtin_log(a); }
inline f64 exp(f64 a) { return __builtin_exp(a); }
template <class T>
inline T wrapping_add(T a, T b) {
  return static_cast<T>(static_cast<u64>(a) + static_cast<u64>(b));
}
template <class T>
inline T wrapping_sub(T a, T b) {
  return static_cast<T>(static_cast<u64>(a) - static_cast<u64>(b));
}
template <class T>
inline T wrapping_mul(T a, T b) {
  return static_cast<T>(static_cast<u64>(a) * static_cast<u64>(b));
}

inline f64 to_f32(f64 a) { return static_cast<float>(a); }
inline f64 floor(f64 a) { return __builtin_floor(a); }
inline f64 ceil(f64 a) { return __builtin_ceil(a); }
inline f64 round(f64 a) { return __builtin_round(a); }

inline constexpr f64 kInfinity = __builtin_inf();
inline constexpr f64 kNaN = __builtin_nan("");

template <class T>
inline T min(T a, T b) {
  return hf::less(b, a) ? std::move(b) : std::move(a);
}
template <class T>
inline T max(T a, T b) {
  return hf::less(a, b) ? std::move(b) : std::move(a);
}

template <TimeValue T>
inline T from_millis(i64 millis, Site site) {
  return checked<T>(i128{millis} * kNanosPerMilli, site);
}
inline i64 to_millis(TimeValue auto time) { return floor_div(time.nanos, kNanosPerMilli); }
inline i64 minute(Timestamp time) {
  return floor_mod(time.nanos, kNanosPerDay) / kNanosPerSecond / 60 % 60;
}
inline i64 hour(Timestamp time) {
  return floor_mod(time.nanos, kNanosPerDay) / kNanosPerSecond / 3600;
}
[[gnu::const]] i64 weekday(Timestamp time);
[[gnu::const]] i64 day(Timestamp time);
[[gnu::const]] i64 month(Timestamp time);
[[gnu::const]] i64 year(Timestamp time);

}  // namespace hf
