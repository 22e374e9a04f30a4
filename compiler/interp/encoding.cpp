#include "compiler/interp/encoding.h"

#include <bit>

#include "compiler/interp/lattice.h"
#include "hf/io/json.h"
#include "hf/values/date.h"
#include "hf/values/decimal.h"
#include "hf/values/text.h"

namespace hfc::interp {
namespace {

size_t byte_width(TypeKind kind) {
  using enum TypeKind;
  if (kind == Bool || kind == I8 || kind == U8) return 1;
  if (kind == I16 || kind == U16) return 2;
  return kind == Char || kind == I32 || kind == U32 || kind == Date ? 4 : 8;
}

bool takes_two_words(const Type& type) {
  return type.digits.precision > hf::decimal::kDigitsInWord;
}

void put_number(std::string& out, uint64_t bits, size_t width) {
  for (size_t i = 0; i < width; ++i) out += static_cast<char>(bits >> (8 * i));
}

uint64_t take_number(std::string_view& bytes, size_t width) {
  uint64_t bits = 0;
  for (size_t i = 0; i < width; ++i) bits |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  bytes.remove_prefix(width);
  return bits;
}

// The plain type that a lattice reveals; any other type as it is.
Type revealed(const Types& types, TypeId id) {
  const std::vector<TypeId>& parts = types[id].parts;
  switch (types.kind(id)) {
    case TypeKind::Max:
    case TypeKind::Min:
    case TypeKind::Merged:
      return revealed(types, parts[0]);
    case TypeKind::SetUnion:
      return {TypeKind::Set, parts};
    case TypeKind::MapUnion:
      return {TypeKind::Map, parts};
    case TypeKind::DomPair:
      return {TypeKind::Tuple, parts};
    case TypeKind::Conflict:
      return {TypeKind::Option, parts};
    case TypeKind::UnionFind:
      return {TypeKind::Map, {parts[0], parts[0]}};
    default:
      return types[id];
  }
}

void encode_into(std::string& out, const Types& types, TypeId id, const Value& value) {
  const Type type = revealed(types, id);
  const auto fields = [&](const Value& record) {
    for (size_t i = 0; i < record.size(); ++i) encode_into(out, types, type.parts[i], record[i]);
  };
  switch (type.kind) {
    case TypeKind::Decimal:
      put_number(out, static_cast<uint64_t>(value.integer()), 8);
      if (takes_two_words(type)) put_number(out, static_cast<uint64_t>(value.integer() >> 64), 8);
      return;
    case TypeKind::String:
    case TypeKind::Json:
      put_number(out, value.text().size(), 4);
      out += value.text();
      return;
    case TypeKind::Tuple:
    case TypeKind::Struct:
    case TypeKind::Reverse:
      return fields(value);
    case TypeKind::Option:
      put_number(out, value.size(), 1);
      return fields(value);
    case TypeKind::Enum:
      put_number(out, value[0].i64(), 4);
      return encode_into(out, types, type.parts[value[0].i64()], value[1]);
    case TypeKind::Vec:
    case TypeKind::Set:
      put_number(out, value.size(), 4);
      for (const Value& item : value.items()) encode_into(out, types, type.parts[0], item);
      return;
    case TypeKind::Map:
      put_number(out, value.size(), 4);
      for (const Value& pair : value.items()) fields(pair);
      return;
    default:
      put_number(out, value.i64(), byte_width(type.kind));
  }
}

Value decode_scalar(TypeKind kind, std::string_view& bytes) {
  const size_t width = byte_width(kind);
  const uint64_t bits = take_number(bytes, width);
  if (kind == TypeKind::F64) return Value::real(std::bit_cast<double>(bits));
  const bool negative = (bits >> (8 * width - 1)) != 0 && (is_signed(kind) || !is_integer(kind));
  return Value::integer(negative ? Wide{bits} - (Wide{1} << (8 * width)) : Wide{bits});
}

Value decode_plain(const Types& types, const Type& type, std::string_view& bytes) {
  const auto fields = [&] {
    Items values;
    for (const TypeId part : type.parts) values.push_back(decode(types, part, bytes));
    return Value::list(std::move(values));
  };
  if (is_record(type.kind)) return fields();
  if (type.kind == TypeKind::Reverse) return Value::reversed(decode(types, type.parts[0], bytes));
  if (type.kind == TypeKind::Option) return take_number(bytes, 1) != 0 ? fields() : Value();
  if (takes_two_words(type)) {
    const uint64_t low = take_number(bytes, 8);
    return Value::integer(Wide{static_cast<int64_t>(take_number(bytes, 8))} << 64 | low);
  }
  const bool is_text = type.kind == TypeKind::String || type.kind == TypeKind::Json;
  if (!is_text && type.parts.empty()) return decode_scalar(type.kind, bytes);

  const size_t number = take_number(bytes, 4);
  if (type.kind == TypeKind::Enum) {
    return Value::pair(Value::integer(number), decode(types, type.parts[number], bytes));
  }
  if (is_text) {
    Value text = Value::text(std::string(bytes.substr(0, number)));
    bytes.remove_prefix(number);
    return text;
  }
  Items items;
  while (items.size() < number) {
    items.push_back(type.kind == TypeKind::Map ? fields() : decode(types, type.parts[0], bytes));
  }
  if (type.kind == TypeKind::Vec) return Value::list(std::move(items));
  return type.kind == TypeKind::Set ? Value::set(std::move(items)) : Value::map(std::move(items));
}

}  // namespace

hf::Shape shape_of(const Types& types, TypeId id) {
  const Type type = revealed(types, id);
  if (type.kind == TypeKind::Reverse) return shape_of(types, type.parts[0]);
  // The two enumerations list the plain kinds in the same order.
  hf::Shape shape{static_cast<hf::Shape::Kind>(type.kind), {}, type.name, type.labels};
  shape.precision = static_cast<uint8_t>(type.digits.precision);
  shape.scale = static_cast<uint8_t>(type.digits.scale);
  shape.json = type.json;
  for (const TypeId part : type.parts) shape.parts.push_back(shape_of(types, part));
  return shape;
}

std::string encode(const Types& types, TypeId type, const Value& value) {
  std::string out;
  encode_into(out, types, type, value);
  return out;
}

Value decode(const Types& types, TypeId type, std::string_view& bytes) {
  const Value value = decode_plain(types, revealed(types, type), bytes);
  return types.kind(type) == TypeKind::UnionFind ? classes_of(value.items()) : value;
}

std::string to_json(const Types& types, TypeId type, const Value& value) {
  return hf::to_json(shape_of(types, type), encode(types, type, value));
}

std::string to_text(const Types& types, TypeId type, const Value& value) {
  switch (revealed(types, type).kind) {
    case TypeKind::String:
      return value.text();
    case TypeKind::Char:
      return hf::text::of_char(static_cast<char32_t>(value.i64()));
    case TypeKind::F64:
      return hf::text::of_float(value.real());
    case TypeKind::Timestamp:
      return hf::text::of_timestamp(value.i64());
    case TypeKind::Duration:
      return hf::text::of_duration(value.i64());
    case TypeKind::Date:
      return hf::to_string(hf::Date{static_cast<int32_t>(value.i64())}).str();
    default:
      return to_json(types, type, value);
  }
}

}  // namespace hfc::interp
