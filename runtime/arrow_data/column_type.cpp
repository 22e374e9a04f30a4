#include "arrow_data/column_type.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "hf/values/decimal.h"
#include "hf/values/text.h"

namespace hf::arrow_data {
namespace {

using Form = ColumnType::Form;

struct KnownFormat {
  std::string_view start;
  Form form;
  size_t width;
};

constexpr KnownFormat kKnownFormats[] = {
    {"n", Form::Null, 0},       {"b", Form::Bool, 0},        {"c", Form::Signed, 1},
    {"s", Form::Signed, 2},     {"i", Form::Signed, 4},      {"l", Form::Signed, 8},
    {"C", Form::Unsigned, 1},   {"S", Form::Unsigned, 2},    {"I", Form::Unsigned, 4},
    {"L", Form::Unsigned, 8},   {"f", Form::Float, 4},       {"g", Form::Float, 8},
    {"d:", Form::Decimal, 16},  {"u", Form::Text, 4},        {"U", Form::Text, 8},
    {"z", Form::Text, 4},       {"Z", Form::Text, 8},        {"vu", Form::TextView, 16},
    {"vz", Form::TextView, 16}, {"tdD", Form::Date, 4},      {"tdm", Form::Date, 8},
    {"ts", Form::Timestamp, 8}, {"tD", Form::Duration, 8},   {"tts", Form::Duration, 4},
    {"ttm", Form::Duration, 4}, {"tt", Form::Duration, 8},   {"+l", Form::List, 4},
    {"+L", Form::List, 8},      {"+w:", Form::FixedList, 0}, {"+m", Form::Map, 4},
    {"+s", Form::Struct, 0}};

int64_t nanos_in(char unit) {
  return unit == 'D'   ? 86'400 * kNanosPerSecond
         : unit == 's' ? kNanosPerSecond
         : unit == 'm' ? kNanosPerMilli
         : unit == 'u' ? 1000
                       : 1;
}

// A label as a schema's text can hold it. Fields are matched without their punctuation anyway.
std::string plain_label(std::string label) {
  std::ranges::replace_if(
      label, [](char c) { return c == ':' || c == '}'; }, ' ');
  return label;
}

std::optional<Shape> required_shape(const ColumnType& type) {
  using Kind = Shape::Kind;
  const auto of_width = [&](Kind least) {
    return Shape{static_cast<Kind>(static_cast<int>(least) + std::countr_zero(type.width))};
  };
  Shape whole = {Kind::Struct};
  for (const ColumnType& part : type.parts) {
    const std::optional<Shape> shape = part.shape();
    if (!shape && type.form != Form::Struct) return std::nullopt;
    if (!shape) continue;
    whole.parts.push_back(*shape);
    whole.labels.push_back(plain_label(part.name));
  }
  switch (type.form) {
    case Form::Other:
      break;
    case Form::Bool:
      return Shape{Kind::Bool};
    case Form::Signed:
      return of_width(Kind::I8);
    case Form::Unsigned:
      return of_width(Kind::U8);
    case Form::Float:
      return Shape{Kind::F64};
    case Form::Decimal:
      return decimal::shape(type.precision, type.scale);
    case Form::Date:
      return Shape{Kind::Date};
    case Form::Timestamp:
      return Shape{Kind::Timestamp};
    case Form::Duration:
      return Shape{Kind::Duration};
    case Form::Null:
    case Form::Text:
    case Form::TextView:
      return Shape{Kind::String};
    case Form::List:
    case Form::FixedList:
      return Shape{Kind::Vec, whole.parts};
    case Form::Map:
      return whole.parts[0].parts.size() == 2
                 ? std::optional(Shape{Kind::Map, whole.parts[0].parts})
                 : std::nullopt;
    case Form::Struct:
      return whole;
    case Form::Dictionary:
      return whole.parts[0];
  }
  return std::nullopt;
}

}  // namespace

ColumnType::ColumnType(const ArrowSchema& schema)
    : name(schema.name != nullptr ? schema.name : ""), format(schema.format) {
  const auto* const known = std::ranges::find_if(
      kKnownFormats, [&](const KnownFormat& each) { return format.starts_with(each.start); });
  if (known == std::end(kKnownFormats)) return;
  form = known->form;
  width = known->width;
  for (int64_t i = 0; i < schema.n_children; ++i) parts.emplace_back(*schema.children[i]);
  if (schema.dictionary != nullptr) {
    form = Form::Dictionary;
    parts.emplace_back(*schema.dictionary);
  }
  if (format[0] == 't') unit = nanos_in(format.size() > 2 ? format[2] : 'n');
  const std::vector<std::string_view> numbers =
      text::split(std::string_view(format).substr(known->start.size()), ",");
  const auto number = [&](size_t at, int64_t otherwise) {
    return at < numbers.size() ? text::parse_signed(numbers[at]).value_or(-1) : otherwise;
  };
  if (form == Form::FixedList) width = number(0, 0);
  if (form != Form::Decimal) return;
  precision = static_cast<int>(number(0, -1));
  scale = static_cast<int>(number(1, -1));
  width = number(2, 128) / 8;
  if (precision < 1 || precision > decimal::kMostDigits || scale < 0 || scale > precision ||
      width > 16)
    form = Form::Other;
}

void ColumnType::note_nulls(const ArrowArray& array) {
  if (form == Form::Other) return;
  for (int64_t i = 0; array.null_count != 0 && !has_nulls && i < array.length; ++i)
    has_nulls = is_null(array, array.offset + i);
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i].note_nulls(form == Form::Dictionary ? *array.dictionary : *array.children[i]);
}

std::optional<Shape> ColumnType::shape() const {
  std::optional<Shape> required = required_shape(*this);
  if (!required || !(has_nulls || form == Form::Null) || required->kind == Shape::Kind::Option)
    return required;
  return Shape{Shape::Kind::Option, {*required}};
}

}  // namespace hf::arrow_data
