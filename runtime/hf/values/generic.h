// What every value can do: equal, compare, hash, encode, decode and shape_of.
//
// A value is a scalar, a record or a class. A record shows its parts through `fields(f)`, which
// calls f(field0, field1, ...). A class has members of its own for the operations: equals, compare,
// hash_onto, encode, decode and shape. A record may have any of those too, and then they win.
//
// Every value is cheap to copy and may be moved with memcpy, and all-zero bytes are its default.
#pragma once

#include <type_traits>

#include "hf/values/bytes.h"
#include "hf/values/scalars.h"
#include "hf/values/shape.h"

// As a fold over commas. For thousands of fields g++ takes quadratic time on one, and clang++
// refuses it.
#define HF_FOR_EACH(step) [[maybe_unused]] const bool done[] = {true, ((void)(step), true)...}

namespace hf {

template <class T>
concept TimeValue = std::is_same_v<T, Timestamp> || std::is_same_v<T, Duration>;

template <class T>
inline bool equal(const T& a, const T& b) {
  if constexpr (std::is_integral_v<T>) {
    return a == b;
  } else if constexpr (std::is_same_v<T, f64>) {
    return a == b || (a != a && b != b);
  } else if constexpr (TimeValue<T>) {
    return a.nanos == b.nanos;
  } else if constexpr (requires { a.equals(b); }) {
    return a.equals(b);
  } else {
    bool same = true;
    a.fields([&](const auto&... xs) {
      b.fields([&](const auto&... ys) { HF_FOR_EACH(same = same && hf::equal(xs, ys)); });
    });
    return same;
  }
}

// Negative, zero or positive, in the total order.
template <class T>
inline int compare(const T& a, const T& b) {
  if constexpr (std::is_integral_v<T>) {
    return a < b ? -1 : a != b;
  } else if constexpr (std::is_same_v<T, f64>) {
    return a < b ? -1 : a > b ? 1 : (a != a) - (b != b);
  } else if constexpr (TimeValue<T>) {
    return hf::compare(a.nanos, b.nanos);
  } else if constexpr (requires { a.compare(b); }) {
    return a.compare(b);
  } else {
    int order = 0;
    a.fields([&](const auto&... xs) {
      b.fields([&](const auto&... ys) {
        HF_FOR_EACH(order = order != 0 ? order : hf::compare(xs, ys));
      });
    });
    return order;
  }
}

template <class T>
inline bool less(const T& a, const T& b) {
  if constexpr (std::is_integral_v<T>) {
    return a < b;
  } else if constexpr (std::is_same_v<T, f64>) {
    return !(a >= b) && a == a;
  } else if constexpr (TimeValue<T>) {
    return a.nanos < b.nanos;
  } else {
    return hf::compare(a, b) < 0;
  }
}

// One step of hashing. On a lone small integer it is Fibonacci hashing, which spreads dense ids
// more evenly than chance would; the shift lets the high half of a word count as much as the low.
inline u64 mix(u64 seed, u64 word) {
  const u64 sum = seed + word;
  return (sum ^ sum >> 32) * 0x9e3779b97f4a7c15;
}

template <class T>
inline u64 hash_onto(u64 seed, const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return mix(seed, static_cast<u64>(value));
  } else if constexpr (std::is_same_v<T, f64>) {
    return mix(mix(seed, __builtin_bit_cast(u64, canonical(value))), 0);
  } else if constexpr (TimeValue<T>) {
    return mix(mix(seed, value.nanos), 0);  // Times come in strides, which one step would keep.
  } else if constexpr (requires { value.hash_onto(seed); }) {
    return value.hash_onto(seed);
  } else {
    value.fields([&](const auto&... xs) { HF_FOR_EACH(seed = hf::hash_onto(seed, xs)); });
    return seed;
  }
}

// For tables, which must use its high bits. It is the same in every process of one build.
template <class T>
inline u64 hash(const T& value) {
  return hf::hash_onto(0, value);
}

template <class T>
inline void encode(Bytes& out, const T& value) {
  if constexpr (std::is_integral_v<T> || TimeValue<T>) {
    out.put(value);
  } else if constexpr (std::is_same_v<T, f64>) {
    out.put(canonical(value));
  } else if constexpr (requires { value.encode(out); }) {
    value.encode(out);
  } else {
    value.fields([&](const auto&... xs) { HF_FOR_EACH(hf::encode(out, xs)); });
  }
}

// Replaces `value`. Throws hf::Error on bytes that encode no T.
template <class T>
inline void decode(Reader& in, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    const u8 byte = in.get<u8>();
    if (byte > 1) fail_decoding("a flag is neither 0 nor 1");
    value = byte != 0;
  } else if constexpr (std::is_same_v<T, char32_t>) {
    value = in.get<char32_t>();
    if (value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) fail_decoding("not a character");
  } else if constexpr (std::is_arithmetic_v<T> || TimeValue<T>) {
    value = in.get<T>();
  } else if constexpr (requires { value.decode(in); }) {
    value.decode(in);
  } else {
    value.fields([&](auto&... xs) { HF_FOR_EACH(hf::decode(in, xs)); });
  }
}

template <class T>
inline T decoded(Reader& in) {
  T value{};
  hf::decode(in, value);
  return value;
}

// Shapes are put together by prebuilt code, from a function for each part: building the vectors
// inline would cost every program a noticeable share of its compile time.
using ShapeMaker = Shape (*)();
Shape make_shape(Shape::Kind kind, std::initializer_list<ShapeMaker> parts = {},
                 const char* name = "", std::initializer_list<const char*> labels = {},
                 std::initializer_list<const char*> json = {});

template <class T>
Shape shape_of() {
  using enum Shape::Kind;
  if constexpr (std::is_same_v<T, bool>) {
    return make_shape(Bool);
  } else if constexpr (std::is_same_v<T, char32_t>) {
    return make_shape(Char);
  } else if constexpr (std::is_same_v<T, f64>) {
    return make_shape(F64);
  } else if constexpr (std::is_signed_v<T>) {
    return make_shape(sizeof(T) == 1 ? I8 : sizeof(T) == 2 ? I16 : sizeof(T) == 4 ? I32 : I64);
  } else if constexpr (std::is_unsigned_v<T>) {
    return make_shape(sizeof(T) == 1 ? U8 : sizeof(T) == 2 ? U16 : sizeof(T) == 4 ? U32 : U64);
  } else if constexpr (TimeValue<T>) {
    return make_shape(std::is_same_v<T, hf::Timestamp> ? Timestamp : Duration);
  } else if constexpr (requires { T::shape(); }) {
    return T::shape();
  } else {  // A record that programs never see, such as an accumulator.
    return T{}.fields([]<class... Fields>(const Fields&...) {
      return make_shape(Shape::Kind::Tuple, {&shape_of<Fields>...});
    });
  }
}

// The operators, for people who embed a flow or write extern functions.
template <class T>
concept Compound = TimeValue<T> || requires {
  T::shape();
};

template <Compound T>
bool operator==(const T& a, const T& b) {
  return hf::equal(a, b);
}
template <Compound T>
bool operator<(const T& a, const T& b) {
  return hf::less(a, b);
}

}  // namespace hf
