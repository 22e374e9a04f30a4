#include "hf/formats/schema.h"

#include <algorithm>

#include "hf/io/bytes.h"
#include "hf/values/string.h"
#include "hf/values/text.h"

namespace hf::io {
namespace {

using Kind = Shape::Kind;

constexpr std::string_view kKindNames[] = {
    "bool", "char", "String", "i8",    "i16",       "i32",      "i64",  "u8",
    "u16",  "u32",  "u64",    "f64",   "Timestamp", "Duration", "Date", "Decimal",
    "Json", "",     "",       "enum ", "Option",    "Vec",      "Set",  "Map"};

class SchemaParser {
 public:
  explicit SchemaParser(std::string_view text) : rest_(text) {}

  Shape whole() {
    Shape shape = next(0);
    require(rest_.empty());
    return shape;
  }

 private:
  static void require(bool holds) {
    if (!holds) fail_decoding("its schema cannot be read");
  }
  bool take(std::string_view word) {
    const bool is_next = rest_.starts_with(word);
    if (is_next) rest_.remove_prefix(word.size());
    return is_next;
  }
  std::string_view take_until(std::string_view end) {
    const std::string_view before = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(before.size());
    require(take(end));
    return before;
  }
  uint8_t take_digits(std::string_view end) {
    const uint64_t digits = text::parse_unsigned(take_until(end)).value_or(UINT64_MAX);
    require(digits <= 38);
    return static_cast<uint8_t>(digits);
  }

  Shape with_parts(Kind kind, std::string_view end, size_t depth) {
    Shape shape = {kind};
    while (!take(end)) {
      if (end == "}") shape.labels.emplace_back(take_until(": "));
      shape.parts.push_back(next(depth + 1));
      require(take(", ") || take(",") || rest_.starts_with(end));
    }
    require(end != ">" || shape.parts.size() == (kind == Kind::Map ? 2 : 1));
    return shape;
  }

  Shape next(size_t depth) {
    constexpr size_t kDeepest = 1024;
    require(depth <= kDeepest);
    if (take("(")) return with_parts(Kind::Tuple, ")", depth);
    if (take("{")) return with_parts(Kind::Struct, "}", depth);
    if (take("enum {")) return with_parts(Kind::Enum, "}", depth);
    if (take("Decimal<"))
      return {.kind = Kind::Decimal, .precision = take_digits(", "), .scale = take_digits(">")};
    const auto* const name = std::ranges::find_if(
        kKindNames, [&](std::string_view each) { return !each.empty() && take(each); });
    const auto kind = static_cast<Kind>(name - kKindNames);
    if (kind < Kind::Tuple && kind != Kind::Decimal) return {kind};
    require(name != std::end(kKindNames) && kind >= Kind::Option && take("<"));
    return with_parts(kind, ">", depth);
  }

  std::string_view rest_;
};

std::string spell_parts(const Shape& shape) {
  std::string text;
  for (size_t i = 0; i < shape.parts.size(); ++i) {
    if (i > 0) text += ", ";
    if (i < shape.labels.size()) text += shape.labels[i] + ": ";
    text += schema_text(shape.parts[i]);
  }
  return text;
}

void pass_value(const Shape& shape, hf::Reader& in);

void pass_parts(const Shape& shape, hf::Reader& in) {
  for (const Shape& part : shape.parts) pass_value(part, in);
}

void pass_value(const Shape& shape, hf::Reader& in) {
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
  std::string name(kKindNames[static_cast<size_t>(shape.kind)]);
  if (shape.kind == Kind::Decimal)
    return name + "<" + std::to_string(shape.precision) + ", " + std::to_string(shape.scale) + ">";
  if (shape.kind < Kind::Tuple) return name;
  const std::string parts = spell_parts(shape);
  if (shape.kind == Kind::Tuple) return "(" + parts + (shape.parts.size() == 1 ? ",)" : ")");
  if (shape.kind == Kind::Struct || shape.kind == Kind::Enum) return name + "{" + parts + "}";
  return name + "<" + parts + ">";
}

Shape parse_schema(std::string_view text) { return SchemaParser(text).whole(); }

std::string_view take_value(const Shape& shape, hf::Reader& in) {
  const std::string_view start = in.rest();
  pass_value(shape, in);
  return start.substr(0, start.size() - in.left());
}

}  // namespace hf::io
