// Pieces of the binary encoding (hf/values/shape.h), for code that is led by a Shape.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "hf/values/shape.h"

namespace hf::io {

using Kind = Shape::Kind;

// The encoded size of a value of this kind, or 0 if it varies.
constexpr size_t width_of(Kind kind) {
  switch (kind) {
    case Kind::Bool:
    case Kind::I8:
    case Kind::U8:
      return 1;
    case Kind::I16:
    case Kind::U16:
      return 2;
    case Kind::Char:
    case Kind::I32:
    case Kind::U32:
    case Kind::Date:
      return 4;
    case Kind::I64:
    case Kind::U64:
    case Kind::F64:
    case Kind::Timestamp:
    case Kind::Duration:
      return 8;
    default:
      return 0;
  }
}

// Of a Decimal.
inline size_t decimal_width(const Shape& shape) { return shape.precision <= 18 ? 8 : 16; }

// A String, or a word that its kind alone gives a meaning.
constexpr bool is_scalar(Kind kind) { return kind <= Kind::Date; }
constexpr bool is_signed(Kind kind) { return kind >= Kind::I8 && kind <= Kind::I64; }
constexpr bool is_integer(Kind kind) { return kind >= Kind::I8 && kind <= Kind::U64; }
constexpr bool is_number(Kind kind) { return is_integer(kind) || kind == Kind::F64; }
constexpr bool is_record(Kind kind) { return kind == Kind::Tuple || kind == Kind::Struct; }
inline bool is_unit(const Shape& shape) { return shape.kind == Kind::Tuple && shape.parts.empty(); }

// Appends the low `width` bytes.
inline void put_bits(std::string& out, uint64_t bits, size_t width = 8) {
  out.append(reinterpret_cast<const char*>(&bits), width);
}

inline void put_text(std::string& out, std::string_view text) {
  put_bits(out, text.size(), 4);
  out += text;
}

// Reads encoded values from front to back. Throws hf::Error rather than pass the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view take(size_t size) {
    if (size > rest_.size()) damaged();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  uint64_t bits(size_t width = 8) {
    uint64_t bits = 0;
    const char* from = take(width).data();
    if (width == 8) {
      std::memcpy(&bits, from, 8);
    } else {
      for (size_t i = 0; i < width; ++i) bits |= uint64_t{static_cast<uint8_t>(from[i])} << 8 * i;
    }
    return bits;
  }

  std::string_view text() { return take(bits(4)); }

  [[noreturn]] static void damaged();

 private:
  std::string_view rest_;
};

}  // namespace hf::io
