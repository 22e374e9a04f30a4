#include "hf/checkpoint/schema.h"

#include "hf/io/bytes.h"
#include "hf/values/string.h"

namespace hf::checkpoint {
namespace {

using Kind = Shape::Kind;

std::string spell_parts(const Shape& shape) {
  std::string text;
  for (size_t i = 0; i < shape.parts.size(); ++i) {
    if (i > 0) text += ", ";
    if (i < shape.labels.size()) text += shape.labels[i] + ": ";
    text += schema_text(shape.parts[i]);
  }
  return text;
}

void pass_value(const Shape& shape, Reader& in);

void pass_parts(const Shape& shape, Reader& in) {
  for (const Shape& part : shape.parts) pass_value(part, in);
}

void pass_value(const Shape& shape, Reader& in) {
  if (shape.kind == Kind::Bool) {
    decoded<bool>(in);
  } else if (shape.kind == Kind::Char) {
    decoded<char32_t>(in);
  } else if (shape.kind == Kind::String || shape.kind == Kind::Json) {
    decoded<String>(in);
  } else if (shape.kind == Kind::Decimal) {
    in.take(io::decimal_width(shape));
  } else if (io::is_scalar(shape.kind)) {
    in.take(io::width_of(shape.kind));
  } else if (io::is_record(shape.kind)) {
    pass_parts(shape, in);
  } else if (shape.kind == Kind::Option) {
    if (decoded<bool>(in)) pass_parts(shape, in);
  } else if (shape.kind == Kind::Enum) {
    const u32 variant = in.get<u32>();
    if (variant >= shape.parts.size()) fail_decoding("no such variant");
    pass_value(shape.parts[variant], in);
  } else {
    for (u32 left = in.get<u32>(); left > 0; --left) {
      const size_t before = in.left();
      pass_parts(shape, in);
      if (in.left() == before) break;  // The others take no bytes either.
    }
  }
}

}  // namespace

std::string schema_text(const Shape& shape) {
  static constexpr const char* kNames[] = {
      "bool", "char", "String", "i8",    "i16",       "i32",      "i64",  "u8",
      "u16",  "u32",  "u64",    "f64",   "Timestamp", "Duration", "Date", "Decimal",
      "Json", "",     "",       "enum ", "Option",    "Vec",      "Set",  "Map"};
  std::string name = kNames[static_cast<size_t>(shape.kind)];
  if (shape.kind == Kind::Decimal)
    return name + "<" + std::to_string(shape.precision) + ", " + std::to_string(shape.scale) + ">";
  if (shape.kind < Kind::Tuple) return name;
  const std::string parts = spell_parts(shape);
  if (shape.kind == Kind::Tuple) return "(" + parts + (shape.parts.size() == 1 ? ",)" : ")");
  if (shape.kind == Kind::Struct || shape.kind == Kind::Enum) return name + "{" + parts + "}";
  return name + "<" + parts + ">";
}

std::string_view take_value(const Shape& shape, Reader& in) {
  const std::string_view start = in.rest();
  pass_value(shape, in);
  return start.substr(0, start.size() - in.left());
}

}  // namespace hf::checkpoint
