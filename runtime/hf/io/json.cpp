#include "hf/io/json.h"

#include <bit>
#include <cmath>

#include "hf/formats/json/json_parser.h"
#include "hf/formats/json/json_style.h"

namespace hf {
namespace io {
namespace {

void append_json_scalar(std::string& out, Kind kind, uint64_t bits) {
  if (kind == Kind::Char) {
    std::string character;
    append_scalar(character, kind, bits);
    return append_json_string(out, character);
  }
  const bool quoted = kind == Kind::Timestamp || kind == Kind::Duration || kind == Kind::Date ||
                      (kind == Kind::F64 && !std::isfinite(std::bit_cast<double>(bits)));
  if (quoted) out += '"';
  append_scalar(out, kind, bits);
  if (quoted) out += '"';
}

// To an object that has been opened.
void append_members(std::string& out, const Shape& shape, ByteReader& in) {
  const auto start_member = [&](std::string_view name) -> std::string& {
    if (out.back() != '{') out += ',';
    append_json_string(out, name);
    return out += ':';
  };
  if (shape.kind == Kind::Enum) {
    const size_t variant = in.bits(4);
    if (variant >= shape.parts.size()) ByteReader::damaged();
    append_json_string(start_member(json_tag(shape)), json_name(shape, variant));
    const Shape& payload = shape.parts[variant];
    if (has_json_members(payload)) return append_members(out, payload, in);
    if (!is_unit(payload)) append_json(start_member(kPayloadMember), payload, in);
    return;
  }
  for (size_t i = 0; i < shape.parts.size(); ++i) {
    const Shape& part = shape.parts[i];
    if (has_json_flag(shape, i, kFlatten) && has_json_members(part)) {
      append_members(out, part, in);
    } else if (has_json_flag(shape, i, kSkipNone) && part.kind == Kind::Option &&
               in.rest().starts_with('\0')) {
      in.take(1);
    } else {
      append_json(start_member(json_name(shape, i)), part, in);
    }
  }
}

void append_styled_object(std::string& out, const Shape& shape, ByteReader& in) {
  append_members(out += '{', shape, in);
  out += '}';
}

void append_json_record(std::string& out, const Shape& shape, ByteReader& in) {
  if (!shape.json.empty()) return append_styled_object(out, shape, in);
  const bool named = shape.kind == Kind::Struct;
  out += named ? '{' : '[';
  for (size_t i = 0; i < shape.parts.size(); ++i) {
    if (i > 0) out += ',';
    if (named) (out += '"').append(shape.labels[i]).append("\":");  // An identifier.
    append_json(out, shape.parts[i], in);
  }
  out += named ? '}' : ']';
}

void append_json_variant(std::string& out, const Shape& shape, ByteReader& in) {
  if (has_json_members(shape)) return append_styled_object(out, shape, in);
  const size_t variant = in.bits(4);
  if (variant >= shape.parts.size()) ByteReader::damaged();
  if (is_unit(shape.parts[variant])) return append_json_string(out, json_name(shape, variant));
  out += '{';
  append_json_string(out, json_name(shape, variant));
  out += ':';
  append_json(out, shape.parts[variant], in);
  out += '}';
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  size_t copied = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const uint8_t c = text[i];
    if (c >= 0x20 && c != '"' && c != '\\') continue;
    out += text.substr(copied, i - copied);
    copied = i + 1;
    if (const size_t known = std::string_view("\"\\\n\r\t").find(c); known != text.npos) {
      out += {'\\', "\"\\nrt"[known]};
    } else {
      out += {'\\', 'u', '0', '0', "01"[c >> 4], "0123456789abcdef"[c & 15]};
    }
  }
  out += text.substr(copied);
  out += '"';
}

void append_json(std::string& out, const Shape& shape, ByteReader& in) {
  switch (shape.kind) {
    case Kind::String:
      return append_json_string(out, in.text());
    case Kind::Decimal:
      return append_decimal(out, shape, in);
    case Kind::Json: {
      const std::string_view text = in.text();
      out += text.empty() ? "null" : text;
      return;
    }
    case Kind::Tuple:
    case Kind::Struct:
      return append_json_record(out, shape, in);
    case Kind::Enum:
      return append_json_variant(out, shape, in);
    case Kind::Option:
      if (in.bits(1)) return append_json(out, shape.parts[0], in);
      out += "null";
      return;
    case Kind::Vec:
    case Kind::Set:
    case Kind::Map:
      out += '[';
      for (size_t i = 0, count = in.bits(4); i < count; ++i) {
        if (i > 0) out += ',';
        if (shape.kind == Kind::Map) {
          append_json_record(out, shape, in);
        } else {
          append_json(out, shape.parts[0], in);
        }
      }
      out += ']';
      return;
    default:
      return append_json_scalar(out, shape.kind, in.bits(width_of(shape.kind)));
  }
}

}  // namespace io

std::string to_json(const Shape& shape, std::string_view encoded) {
  std::string text;
  io::ByteReader in(encoded);
  io::append_json(text, shape, in);
  return text;
}

std::string from_json(const Shape& shape, std::string_view text) {
  std::string encoded;
  io::Conventions conventions;
  io::JsonParser parser(text, conventions);
  parser.value(shape, encoded);
  parser.finish();
  return encoded;
}

}  // namespace hf
