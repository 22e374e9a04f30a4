// The ranges of the types that a Literal holds as an int64_t.
#pragma once

#include <cstdint>

#include "compiler/ir/types.h"

namespace hfc::sema {

// For u64, its bits.
constexpr int64_t greatest_value(TypeKind kind) {
  switch (kind) {
    case TypeKind::Bool:
      return 1;
    case TypeKind::Char:
      return 0x10FFFF;
    case TypeKind::I8:
      return INT8_MAX;
    case TypeKind::I16:
      return INT16_MAX;
    case TypeKind::I32:
      return INT32_MAX;
    case TypeKind::U8:
      return UINT8_MAX;
    case TypeKind::U16:
      return UINT16_MAX;
    case TypeKind::U32:
      return UINT32_MAX;
    case TypeKind::U64:
      return -1;
    default:
      return INT64_MAX;
  }
}

constexpr int64_t least_value(TypeKind kind) {
  const bool has_sign = is_signed(kind) || kind == TypeKind::Timestamp ||
                        kind == TypeKind::Duration || kind == TypeKind::Date ||
                        kind == TypeKind::Decimal;
  return has_sign ? -greatest_value(kind) - 1 : 0;
}

// How far a value is above its type's least, which orders values of any such type alike.
constexpr uint64_t rank_of(int64_t value, TypeKind kind) {
  return static_cast<uint64_t>(value) - static_cast<uint64_t>(least_value(kind));
}

}  // namespace hfc::sema
