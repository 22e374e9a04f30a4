#include "compiler/codegen/values/encoded_constant.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace hfc::values {
namespace {

constexpr size_t kLeastEncodedBytes = 512;

void put(std::string& bytes, uint64_t value, size_t width) {
  for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> 8 * i);
}

size_t width_of(TypeKind kind) {
  using enum TypeKind;
  if (kind == Bool || kind == I8 || kind == U8) return 1;
  if (kind == I16 || kind == U16) return 2;
  return kind == Char || kind == I32 || kind == U32 || kind == Date ? 4 : 8;
}

bool encode(const Types& types, const Expr& expr, std::string& bytes) {
  const TypeKind kind = types.kind(expr.type);
  if (expr.kind == ExprKind::List) {
    put(bytes, expr.args.size(), 4);
  } else if (expr.kind == ExprKind::Variant) {
    put(bytes, expr.index, kind == TypeKind::Option ? 1 : 4);
  } else if (expr.kind != ExprKind::Literal) {
    if (expr.kind != ExprKind::Record) return false;
  } else if (const auto* text = std::get_if<std::string>(&expr.literal)) {
    put(bytes, text->size(), 4);
    bytes += *text;
  } else if (const auto* real = std::get_if<double>(&expr.literal)) {
    put(bytes, std::bit_cast<uint64_t>(*real), 8);
  } else {
    const int64_t bits = std::get<int64_t>(expr.literal);
    put(bytes, bits, width_of(kind));
    if (types[expr.type].digits.precision > 18) put(bytes, bits < 0 ? -1 : 0, 8);
  }
  return llvm::all_of(expr.args, [&](const Expr& part) { return encode(types, part, bytes); });
}

}  // namespace

std::optional<std::string> encode_constant(const Types& types, const Expr& list) {
  std::string bytes;
  const bool fits = list.kind == ExprKind::List && encode(types, list, bytes);
  return fits && bytes.size() >= kLeastEncodedBytes ? std::optional(bytes) : std::nullopt;
}

}  // namespace hfc::values
