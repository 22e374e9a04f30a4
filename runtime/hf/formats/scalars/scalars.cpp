#include "hf/formats/scalars/scalars.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>

#include "hf/formats/text/unicode.h"
#include "hf/values/date.h"
#include "hf/values/decimal.h"
#include "hf/values/text.h"

namespace hf::io {
namespace {

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool eat(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  size_t size = 0;
  while (size < text.size() && text[size] >= '0' && text[size] <= '9') ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

// A number without its thousands separators.
struct PlainNumber {
  bool negative = false;
  std::string whole;
  std::string_view fraction, exponent;
  bool marked = false;  // Whether a point or a comma occurs in it.
};

bool take_sign(std::string_view& text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
    return true;
  }
  if (eat(text, "-") || eat(text, "\u2212")) return true;
  eat(text, "+");
  return false;
}

// Groups have three digits, or two before the last, as in India.
bool take_groups(std::string_view& text, std::string_view separator, std::string& whole) {
  if (whole.empty() || whole.size() > 3 || whole[0] == '0') return false;
  std::string_view group;
  while (eat(text, separator)) {
    group = take_digits(text);
    if (group.size() != 2 && group.size() != 3) return false;
    whole += group;
  }
  return group.size() == 3;
}

std::optional<PlainNumber> read_with_mark(std::string_view text, Decimal decimal) {
  const std::string_view mark = decimal == Decimal::Point ? "." : ",";
  const std::string_view other = decimal == Decimal::Point ? "," : ".";
  PlainNumber number;
  number.marked = text.find_first_of(".,") != text.npos;
  number.negative = take_sign(text);
  number.whole = take_digits(text);
  const std::string_view separators[] = {other, " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
  bool grouped = false;
  for (const std::string_view separator : separators) {
    if (!text.starts_with(separator)) continue;
    if (!take_groups(text, separator, number.whole)) return std::nullopt;
    grouped = true;
    break;
  }
  if (eat(text, mark)) number.fraction = take_digits(text);
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (eat(text, "e") || eat(text, "E")) {
    const bool plus = eat(text, "+");
    number.exponent = text;
    if (grouped) return std::nullopt;
    if (!plus) eat(text, "-");
    if (take_digits(text).empty()) return std::nullopt;
  }
  return text.empty() ? std::optional(std::move(number)) : std::nullopt;
}

Fit choose_reading(std::string_view text, bool integer, Conventions& conventions,
                   PlainNumber& number) {
  auto point = read_with_mark(text, Decimal::Point);
  if (point && !point->marked) {
    number = std::move(*point);
    return Fit::Yes;
  }
  auto comma = read_with_mark(text, Decimal::Comma);
  if (!point && !comma) return Fit::No;
  if (conventions.decimal == Decimal::Unknown) {
    // Of 1,234 and 1.234, an integer can only be the first and a plain float only the second.
    const bool has_comma = text.find(',') != text.npos;
    if (point && comma && (conventions.doubt_points || has_comma != integer)) {
      return Fit::AmbiguousNumber;
    }
    conventions.decimal = point ? Decimal::Point : Decimal::Comma;
  }
  auto& chosen = conventions.decimal == Decimal::Point ? point : comma;
  if (!chosen) return Fit::OtherDecimal;
  number = std::move(*chosen);
  return Fit::Yes;
}

// Exact: 12.0 and 1.2e1 are integers, and 1.23457e+17, which lost digits on the way, is not.
Fit to_integer(const PlainNumber& number, Kind kind, uint64_t& bits) {
  std::string digits = "0" + number.whole;
  digits += number.fraction;
  int16_t exponent = 0;
  const std::string_view power = number.exponent;
  if (!power.empty() && std::from_chars(power.begin(), power.end(), exponent).ec != std::errc{}) {
    return Fit::OutOfRange;
  }
  int64_t shift = exponent - static_cast<int64_t>(number.fraction.size());
  if (shift > 0 && number.fraction.size() > 2) return Fit::No;
  for (; shift < 0 && digits.size() > 1 && digits.back() == '0'; ++shift) digits.pop_back();
  if (shift < 0 && digits != "0") return Fit::No;
  if (shift > 0) digits.append(shift, '0');

  uint64_t magnitude = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude);
  const uint64_t most = ~uint64_t{0} >> (64 - 8 * width_of(kind) + is_signed(kind));
  const uint64_t limit = !number.negative ? most : is_signed(kind) ? most + 1 : 0;
  if (parsed.ec != std::errc{} || magnitude > limit) return Fit::OutOfRange;
  bits = number.negative ? -magnitude : magnitude;
  return Fit::Yes;
}

std::string plain_text(const PlainNumber& number) {
  std::string plain = number.negative ? "-0" : "0";
  plain.append(number.whole).append(".").append(number.fraction).append("0");
  if (!number.exponent.empty()) plain.append("e").append(number.exponent);
  return plain;
}

Fit to_float(const PlainNumber& number, uint64_t& bits) {
  const std::optional<double> value = text::parse_float(plain_text(number));
  if (!value || std::isinf(*value)) return Fit::OutOfRange;
  bits = std::bit_cast<uint64_t>(*value + 0.0);
  return Fit::Yes;
}

Fit read_special_float(std::string_view text, uint64_t& bits) {
  const bool negative = take_sign(text);
  const std::string word = lowercase(text);
  if (!among(word, {"nan", "inf", "infinity", "\u221e"})) return Fit::No;
  bits = std::bit_cast<uint64_t, double>(word == "nan" ? NAN : negative ? -INFINITY : INFINITY);
  return Fit::Yes;
}

Fit read_number(Kind kind, std::string_view text, Conventions& conventions, uint64_t& bits) {
  if (kind == Kind::I64) {
    const std::optional<int64_t> plain = text::parse_signed(text);
    bits = plain.value_or(0);
    if (plain) return Fit::Yes;
  } else if (kind == Kind::F64 && conventions.decimal == Decimal::Point) {
    const double plain = text::parse_float(text).value_or(NAN);
    bits = std::bit_cast<uint64_t>(plain + 0.0);
    if (std::isfinite(plain)) return Fit::Yes;
  }
  // A value that is refused teaches nothing.
  Conventions learned = conventions;
  PlainNumber number;
  Fit fit = choose_reading(text, kind != Kind::F64, learned, number);
  if (fit == Fit::No && kind == Kind::F64) return read_special_float(text, bits);
  if (fit == Fit::Yes) {
    fit = kind == Kind::F64 ? to_float(number, bits) : to_integer(number, kind, bits);
  }
  if (fit == Fit::Yes) conventions = learned;
  return fit;
}

Fit read_bool(std::string_view text, uint64_t& bits) {
  const std::string word = lowercase(text);
  bits = among(word, {"true", "t", "yes", "y", "on", "1"});
  return bits || among(word, {"false", "f", "no", "n", "off", "0"}) ? Fit::Yes : Fit::No;
}

Fit read_char(std::string_view text, uint64_t& bits) {
  if (!trim(text).empty()) text = trim(text);
  if (text.empty()) return Fit::No;
  bits = take_character(text);
  return text.empty() && bits != kNotUtf8 ? Fit::Yes : Fit::No;
}

// As clocks and spreadsheets show it: [-]h:mm:ss[.fraction], with any number of hours. 1:30 could
// be hours or minutes, and is refused.
std::optional<int64_t> parse_clock_duration(std::string_view text) {
  std::string spelled = eat(text, "-") ? "-" : "";
  const std::string_view hours = take_digits(text);
  if (hours.empty()) return std::nullopt;
  spelled.append(hours);
  for (const char unit : {'h', 'm'}) {
    const std::string_view part = eat(text, ":") ? take_digits(text) : "";
    if (part.size() != 2 || part[0] > '5') return std::nullopt;
    (spelled += unit).append(part);
  }
  if (eat(text, ".") || eat(text, ",")) (spelled += '.').append(take_digits(text));
  return text.empty() ? text::parse_duration(spelled + 's') : std::nullopt;
}

char* write_scalar(char* out, Kind kind, uint64_t bits) {
  switch (kind) {
    case Kind::Bool:
      return bits ? std::copy_n("true", 4, out) : std::copy_n("false", 5, out);
    case Kind::Char:
      return text::write_utf8(out, bits);
    case Kind::F64:
      return text::write_float(out, std::bit_cast<double>(bits));
    case Kind::Timestamp:
      return text::write_timestamp(out, bits);
    case Kind::Duration:
      return text::write_duration(out, bits);
    case Kind::Date:
      return std::ranges::copy(to_string(Date{static_cast<i32>(bits)}).view(), out).out;
    default:
      char* const end = out + text::kMaxScalar;
      if (!is_signed(kind)) return std::to_chars(out, end, bits).ptr;
      const size_t unused = 64 - 8 * width_of(kind);
      return std::to_chars(out, end, static_cast<int64_t>(bits << unused) >> unused).ptr;
  }
}

}  // namespace

Fit read_scalar(Kind kind, std::string_view text, Conventions& conventions, uint64_t& bits) {
  if (kind == Kind::Char) return read_char(text, bits);
  text = trim(text);
  if (kind == Kind::Bool) return read_bool(text, bits);
  if (kind == Kind::Timestamp || kind == Kind::Date) {
    int64_t count = 0;
    const Fit fit = (kind == Kind::Date ? read_date : read_timestamp)(text, conventions, count);
    bits = count;
    return fit;
  }
  if (kind == Kind::Duration) {
    std::optional<int64_t> nanos = text::parse_duration(text);
    if (!nanos) nanos = parse_clock_duration(text);
    bits = nanos.value_or(0);
    return nanos ? Fit::Yes : Fit::No;
  }
  return read_number(kind, text, conventions, bits);
}

Fit read_decimal(const Shape& shape, std::string_view text, Conventions& conventions,
                 std::string& out) {
  Conventions learned = conventions;
  PlainNumber number;
  if (const Fit fit = choose_reading(trim(text), false, learned, number); fit != Fit::Yes)
    return fit;
  const decimal::Parsed parsed = decimal::parse(plain_text(number), shape.scale);
  if (!parsed.is_exact) return Fit::TooManyPlaces;
  if (!parsed.is_number || !decimal::fits(parsed.units, shape.precision)) return Fit::OutOfRange;
  out.append(reinterpret_cast<const char*>(&parsed.units), decimal_width(shape));
  conventions = learned;
  return Fit::Yes;
}

Fit read_word(const Shape& shape, std::string_view text, Conventions& conventions, uint64_t& bits) {
  if (shape.kind != Kind::Decimal) return read_scalar(shape.kind, text, conventions, bits);
  std::string encoded;
  const Fit fit = read_decimal(shape, text, conventions, encoded);
  bits = fit == Fit::Yes ? ByteReader(encoded).bits() : 0;
  return fit;
}

bool means_none(std::string_view text) {
  text = trim(text);
  return text.size() <= 4 && among(text, {"", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N"});
}

std::string explain(Fit fit, std::string_view text, const Shape& shape, std::string_view name) {
  const std::string value = excerpt(text), type = spell(shape);
  const auto option = [&](const char* flag, const char* choices) {
    return std::string(flag) + " " + std::string(name) + (name.empty() ? "" : "=") + choices;
  };
  switch (fit) {
    case Fit::OutOfRange:
      return value + " is out of range for " + type;
    case Fit::TooManyPlaces:
      return value + " has more places than " + type + " holds";
    case Fit::SkippedTime:
      return value + " never happened in the zone that --zone gives: the clocks were put forward";
    case Fit::RepeatedTime:
      return value + " happened twice in the zone that --zone gives; it needs its offset from UTC";
    case Fit::AmbiguousNumber:
      return value + " is ambiguous: the mark may begin decimals or separate thousands; say " +
             "which is the decimal mark with " + option("--decimal", "point|comma");
    case Fit::AmbiguousDate:
      return value + " is an ambiguous date; give its order with " +
             option("--dates", "dmy|mdy|ymd");
    case Fit::AmbiguousEpoch:
      return value + " is ambiguous as a time; if it counts from 1970, give its unit with " +
             option("--epoch", "s|ms|us|ns") + "; if it is a date, use " +
             option("--dates", "ymd") +
             (trim(text).substr(0, trim(text).find_first_of(".,")).size() == 5
                  ? "; if it is a spreadsheet's day number, format the column as dates before "
                    "saving"
                  : "");
    case Fit::OtherDecimal:
      return value + " does not use the decimal mark of this column; the mark is set by " +
             option("--decimal", "point|comma");
    case Fit::OtherDateOrder:
      return value + " does not have the day and month where this column has them; the order " +
             "is set by " + option("--dates", "dmy|mdy");
    default:
      return value + " is not a valid " + type +
             (means_none(text) && shape.kind != Kind::Option
                  ? "; if values may be missing, declare it as Option<" + type + ">"
                  : "");
  }
}

void append_scalar(std::string& out, Kind kind, uint64_t bits) {
  char buffer[text::kMaxScalar];
  out.append(buffer, write_scalar(buffer, kind, bits) - buffer);
}

void append_decimal(std::string& out, const Shape& shape, ByteReader& in) {
  const uint64_t low = in.bits();
  const uint64_t high = decimal_width(shape) > sizeof low ? in.bits() : -(low >> 63);
  out += decimal::text_of(static_cast<i128>(u128{high} << 64 | low), shape.scale);
}

std::string spell(const Shape& shape) {
  static constexpr const char* kNames[] = {
      "bool", "char", "String", "i8",  "i16",       "i32",      "i64",  "u8",
      "u16",  "u32",  "u64",    "f64", "Timestamp", "Duration", "Date", "Decimal",
      "Json", "",     "",       "",    "Option",    "Vec",      "Set",  "Map"};
  if (shape.kind == Kind::Struct || shape.kind == Kind::Enum) return shape.name;
  std::string text = kNames[static_cast<size_t>(shape.kind)];
  if (shape.kind == Kind::Decimal)
    return text + "<" + std::to_string(shape.precision) + ", " + std::to_string(shape.scale) + ">";
  if (shape.kind < Kind::Tuple) return text;
  const bool tuple = shape.kind == Kind::Tuple;
  text += tuple ? '(' : '<';
  for (const Shape& part : shape.parts) {
    if (&part != &shape.parts.front()) text += ", ";
    text += spell(part);
  }
  return text + (!tuple ? ">" : shape.parts.size() == 1 ? ",)" : ")");
}

}  // namespace hf::io
