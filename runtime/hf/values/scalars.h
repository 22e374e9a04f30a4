// The scalar types, under the names that .hf programs give them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hf {

using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

// Arithmetic may leave -0.0 or any NaN in an f64. Whatever could tell them from 0.0 and from the
// one NaN (comparing, hashing, encoding, printing, dividing) goes through canonical() or its like.
using f64 = double;

inline f64 canonical(f64 x) { return x == x ? x + 0.0 : __builtin_nan(""); }

struct Timestamp {
  i64 nanos;  // Since 1970, in UTC.
};

struct Duration {
  i64 nanos;
};

inline constexpr i64 kNanosPerMilli = 1'000'000;
inline constexpr i64 kNanosPerSecond = 1'000'000'000;
inline constexpr i64 kNanosPerDay = 86'400 * kNanosPerSecond;

// For counts that only a checkpoint with altered contents could make overflow.
constexpr i64 wrapping_add(i64 a, i64 b) {
  return static_cast<i64>(static_cast<u64>(a) + static_cast<u64>(b));
}
constexpr i64 wrapping_negate(i64 a) { return static_cast<i64>(-static_cast<u64>(a)); }

// Rounds towards minus infinity. The divisor is positive.
constexpr i64 floor_div(i64 x, i64 divisor) { return x / divisor - (x % divisor < 0); }
constexpr i64 floor_mod(i64 x, i64 divisor) {
  const i64 rest = x % divisor;
  return rest < 0 ? rest + divisor : rest;
}

}  // namespace hf
