#include "postgres/values.h"

#include "hf/formats/text/unicode.h"
#include "hf/values/decimal.h"
#include "hf/values/text.h"

namespace hf::postgres {
namespace {

using io::Kind;

const Shape& required(const Shape& shape) {
  return shape.kind == Kind::Option ? shape.parts[0] : shape;
}
bool is_numeric(Kind kind) { return io::is_number(kind) || kind == Kind::Decimal; }
bool is_list(Kind kind) { return kind == Kind::Vec || kind == Kind::Set; }

// "3 days -04:05:06.7". A month has no fixed length.
std::optional<int64_t> nanos_of_interval(std::string_view interval) {
  const std::vector<std::string_view> words = text::split_whitespace(interval);
  i128 sum = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::vector<std::string_view> clock = text::split(words[i], ":");
    std::string spelled(clock[0]);
    if (clock.size() == 3) {
      spelled.append("h").append(clock[1]).append("m").append(clock[2]).append("s");
    } else if (++i < words.size() && words[i].starts_with("day")) {
      spelled += "d";
    } else {
      return std::nullopt;
    }
    const std::optional<int64_t> nanos = text::parse_duration(spelled);
    if (!nanos) return std::nullopt;
    sum += *nanos;
  }
  return sum >= INT64_MIN && sum <= INT64_MAX ? std::optional<int64_t>(sum) : std::nullopt;
}

bool encode_element(std::optional<std::string_view> text, const Shape& declared, std::string& out) {
  if (declared.kind == Kind::Option) io::put_bits(out, text.has_value(), 1);
  if (!text) return declared.kind == Kind::Option;
  const Shape& shape = required(declared);
  if (shape.kind == Kind::Bool && (text == "t" || text == "f"))
    return io::put_bits(out, text == "t", 1), true;
  if (const std::optional<int64_t> nanos =
          shape.kind == Kind::Duration ? nanos_of_interval(*text) : std::nullopt)
    return io::put_bits(out, *nanos), true;
  io::Conventions conventions{.decimal = io::Decimal::Point};
  std::string cause;
  return io::read_cell({&shape, &shape, ""}, {*text, /*quoted=*/true}, conventions, out, cause) ==
         io::Fit::Yes;
}

// Of one dimension: {1,NULL,"a \"b\""}
bool encode_array(std::string_view text, const Shape& element, std::string& out) {
  if (!text.starts_with('{') || text.starts_with("{{")) return false;
  std::string items, value;
  uint32_t count = 0;
  for (size_t at = 1; at + 1 < text.size(); ++at, ++count) {
    const bool is_quoted = text[at] == '"';
    value.clear();
    for (at += is_quoted ? 1 : 0; at + 1 < text.size() && text[at] != (is_quoted ? '"' : ','); ++at)
      value += text[at += text[at] == '\\' ? 1 : 0];
    at += is_quoted ? 1 : 0;
    if (!encode_element(
            !is_quoted && value == "NULL" ? std::nullopt : std::optional<std::string_view>(value),
            element, items))
      return false;
  }
  io::put_bits(out, count, 4);
  out += items;
  return true;
}

}  // namespace

bool may_fit(const Column& column, const Shape& shape) {
  const Kind own = required(column.shape).kind, kind = required(shape).kind;
  if (own == Kind::Vec && is_list(kind))
    return may_fit({"", "", required(column.shape).parts[0]}, required(shape).parts[0]);
  return kind == own || kind == Kind::String || own == Kind::String || own == Kind::Json ||
         (is_numeric(own) && is_numeric(kind)) || (own == Kind::Date && kind == Kind::Timestamp);
}

bool encode_value(const Column& column, std::optional<std::string_view> text, const Shape& shape,
                  std::string& out) {
  if (!text || !column.is_array || !is_list(required(shape).kind))
    return encode_element(text, shape, out);
  if (shape.kind == Kind::Option) io::put_bits(out, 1, 1);
  return encode_array(*text, required(shape).parts[0], out);
}

void append_element(std::string& out, const io::Column& column, io::ByteReader& in) {
  if (column.optional() && in.bits(1) == 0) return void(out += "NULL");
  std::string value;
  if (column.value->kind == Kind::Duration) {
    value = decimal::text_of(static_cast<int64_t>(in.bits()), 9) + " seconds";
  } else {
    io::append_cell(value, {column.value, column.value, ""}, in);
  }
  if (value.find('\0') != std::string::npos)
    throw Error("error: PostgreSQL's text cannot hold the zero byte in " + io::excerpt(value));
  out += '"';
  for (const char c : value) out.append(c == '"' || c == '\\' ? 1 : 0, '\\') += c;
  out += '"';
}

}  // namespace hf::postgres
