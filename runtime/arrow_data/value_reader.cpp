#include "arrow_data/value_reader.h"

#include <algorithm>
#include <cstring>

#include "hf/formats/columns.h"
#include "hf/formats/text/unicode.h"
#include "hf/values/decimal.h"
#include "hf/values/generic.h"
#include "hf/values/text.h"

namespace hf::arrow_data {
namespace {

using Form = ColumnType::Form;
using io::Kind;

constexpr int64_t kDay = 86'400 * kNanosPerSecond;
constexpr int64_t kFirstDay = -719'162, kLastDay = 2'932'896;  // Of the years 1 to 9999.

template <class T>
T load(const ArrowArray& array, int64_t at) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array.buffers[1]) + at * sizeof value, sizeof value);
  return value;
}

i128 load_signed(const ArrowArray& array, int64_t at, size_t width) {
  return width == 4    ? load<i32>(array, at)
         : width == 8  ? load<i64>(array, at)
         : width == 16 ? load<i128>(array, at)
         : width == 2  ? load<i16>(array, at)
                       : load<i8>(array, at);
}

u64 load_unsigned(const ArrowArray& array, int64_t at, size_t width) {
  return width == 4   ? load<u32>(array, at)
         : width == 8 ? load<u64>(array, at)
         : width == 2 ? load<u16>(array, at)
                      : load<u8>(array, at);
}

std::string_view load_view(const ArrowArray& array, int64_t at) {
  constexpr u32 kMostInline = 12;
  const u32 size = load<u32>(array, 4 * at);
  if (size <= kMostInline) return {static_cast<const char*>(array.buffers[1]) + 16 * at + 4, size};
  return {static_cast<const char*>(array.buffers[2 + load<u32>(array, 4 * at + 2)]) +
              load<u32>(array, 4 * at + 3),
          size};
}

// Gives whether all lie between the two.
template <class T>
bool widen(const ArrowArray& array, int64_t at, size_t count, u64* words, i64 least, i64 most) {
  bool fit = true;
  for (size_t i = 0; i < count; ++i) {
    const T value = load<T>(array, at + static_cast<int64_t>(i));
    fit &= value >= least && value <= most;
    words[i] = static_cast<u64>(value);
  }
  return fit;
}

bool can_become(Form form, Kind kind) {
  switch (form) {
    case Form::Other:
      break;
    case Form::Null:
    case Form::Dictionary:
    case Form::Text:
    case Form::TextView:
      return true;
    case Form::Bool:
      return kind == Kind::Bool;
    case Form::Signed:
    case Form::Unsigned:
    case Form::Decimal:
      return io::is_number(kind) || kind == Kind::Decimal;
    case Form::Float:
      return kind == Kind::F64;
    case Form::Date:
      return kind == Kind::Date || kind == Kind::Timestamp;
    case Form::Timestamp:
      return kind == Kind::Timestamp;
    case Form::Duration:
      return kind == Kind::Duration;
    case Form::List:
    case Form::FixedList:
      return kind == Kind::Vec || kind == Kind::Set || kind == Kind::Map;
    case Form::Map:
      return kind == Kind::Map;
    case Form::Struct:
      return io::is_record(kind);
  }
  return false;
}

}  // namespace

std::optional<size_t> find_column(const ColumnType& record, const std::string& field) {
  std::vector<size_t> exact, alike;
  for (size_t i = 0; i < record.parts.size(); ++i) {
    const std::string& name = record.parts[i].name;
    if (name == field) exact.push_back(i);
    if (field != "_diff" && name != "_diff" && io::fold_name(name) == io::fold_name(field))
      alike.push_back(i);
  }
  const std::vector<size_t>& found = exact.empty() ? alike : exact;
  if (found.size() > 1) throw Misfit("several columns are named like the field " + field);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

ValueReader::ValueReader(const ColumnType& type, const Shape& shape)
    : type_(&type),
      declared_(&shape),
      shape_(shape.kind == Kind::Option ? shape.parts.data() : &shape) {
  const Kind kind = shape_->kind;
  const bool is_list_of_pairs = kind != Kind::Map || type.form >= Form::Struct ||
                                type.form < Form::List || type.parts[0].parts.size() == 2;
  if (!can_become(type.form, kind) || !is_list_of_pairs) {
    const std::optional<Shape> own = type.shape();
    throw Misfit("the column " + io::excerpt(type.name) + " has the type " +
                 (own ? io::spell(*own) : io::excerpt(type.format)) + ", and not " +
                 io::spell(*shape_));
  }
  is_copied_ = type.width == io::width_of(kind) &&
               (type.form == Form::Signed
                    ? io::is_signed(kind)
                    : type.form == Form::Unsigned && io::is_integer(kind) && !io::is_signed(kind));
  if (type.form == Form::Dictionary) parts_.push_back({0, ValueReader(type.parts[0], shape)});
  if (type.form == Form::Struct) match_fields();
  if (type.form < Form::List || type.form > Form::Map) return;
  for (size_t i = 0; i < shape_->parts.size(); ++i)
    parts_.push_back({i, ValueReader(kind == Kind::Map ? type.parts[0].parts[i] : type.parts[0],
                                     shape_->parts[i])});
}

void ValueReader::match_fields() {
  if (shape_->kind == Kind::Tuple && shape_->parts.size() != type_->parts.size())
    throw Misfit("the column " + io::excerpt(type_->name) + " has not the fields of " +
                 io::spell(*shape_));
  for (size_t i = 0; i < shape_->parts.size(); ++i) {
    const std::optional<size_t> child =
        shape_->kind == Kind::Tuple ? i : find_column(*type_, shape_->labels[i]);
    if (!child && shape_->parts[i].kind != Kind::Option)
      throw Misfit("the column " + io::excerpt(type_->name) + " has no field " + shape_->labels[i]);
    parts_.push_back(child ? Part{*child, ValueReader(type_->parts[*child], shape_->parts[i])}
                           : Part{});
  }
}

void ValueReader::refuse(const std::string& value) const {
  throw Misfit("the column " + io::excerpt(type_->name) + " has " + value + ", which is no " +
               io::spell(*declared_));
}

void ValueReader::append(const ArrowArray& array, int64_t row, Bytes& out) const {
  const int64_t at = array.offset + row;
  const bool is_missing = is_null(array, at);
  if (!is_missing && type_->form == Form::Dictionary) return append_present(array, at, out);
  if (declared_ != shape_) {
    out.put<u8>(is_missing ? 0 : 1);
  } else if (is_missing) {
    refuse("a null");
  }
  if (!is_missing) append_present(array, at, out);
}

// Both give false if the values need more than copying.
bool ValueReader::write_plain_words(const ArrowArray& array, int64_t at, size_t count,
                                    u64* words) const {
  const Kind kind = shape_->kind;
  i64 least = INT64_MIN, most = INT64_MAX;
  if (type_->form == Form::Decimal && kind == Kind::Decimal && type_->scale == shape_->scale) {
    most = static_cast<i64>(decimal::rescale(1, 0, shape_->precision)) - 1;
    least = -most;
  } else if (type_->form == Form::Date && kind == Kind::Date && type_->unit == kDay) {
    least = kFirstDay;
    most = kLastDay;
  } else if (!is_copied_ && !(type_->form == Form::Signed && kind == Kind::I64)) {
    return false;
  }
  return type_->width == 4 ? widen<i32>(array, at, count, words, least, most)
         : type_->width == 8
             ? widen<i64>(array, at, count, words, least, most)
             : type_->width == 16 && widen<i128>(array, at, count, words, least, most);
}

bool ValueReader::write_plain_texts(const ArrowArray& array, int64_t at, size_t count, u64* offsets,
                                    u64* sizes, Bytes& texts) const {
  if (type_->form != Form::Text) return false;
  const auto offset = [&](size_t i) {
    const int64_t of = at + static_cast<int64_t>(i);
    return type_->width == 4 ? load<u32>(array, of) : load<u64>(array, of);
  };
  const u64 first = offset(0);
  const std::string_view all(static_cast<const char*>(array.buffers[2]) + first,
                             offset(count) - first);
  if (all.size() > INT32_MAX || !text::is_utf8(all)) return false;
  for (size_t i = 0; i < count; ++i) {
    const u64 start = offset(i) - first;
    if (start < all.size() && (all[start] & 0xc0) == 0x80) return false;  // Inside a character.
    offsets[i] = texts.size() + start;
    sizes[i] = offset(i + 1) - offset(i);
  }
  texts.append(all);
  return true;
}

void ValueReader::write_cells(const ArrowArray& array, int64_t row, size_t count, u64* words,
                              size_t stride, Bytes& texts) const {
  const bool is_optional = declared_ != shape_, is_text = shape_->kind == Kind::String;
  u64* const values = is_optional ? words + stride : words;
  const int64_t at = array.offset + row;
  if (array.null_count == 0 && type_->form != Form::Null &&
      (is_text ? write_plain_texts(array, at, count, values, values + stride, texts)
               : write_plain_words(array, at, count, values))) {
    if (is_optional) std::fill_n(words, count, 1);
    return;
  }
  Bytes one;
  for (size_t i = 0; i < count; ++i, one.clear()) {
    append(array, row + static_cast<int64_t>(i), one);
    std::string_view value = one.view();
    values[i] = 0;
    if (is_optional) words[i] = value[0] != 0;
    value.remove_prefix(is_optional ? 1 : 0);
    if (!is_text) {
      std::memcpy(&values[i], value.data(), value.size());
      continue;
    }
    value.remove_prefix(std::min(sizeof(u32), value.size()));
    values[i] = texts.size();
    values[stride + i] = value.size();
    texts.append(value);
  }
}

void ValueReader::append_present(const ArrowArray& array, int64_t at, Bytes& out) const {
  const size_t width = type_->width;
  if (is_copied_ && width == 8) return out.put(load<u64>(array, at));
  if (is_copied_ && width == 4) return out.put(load<u32>(array, at));
  const auto offset = [&](int64_t of) {
    return type_->form == Form::FixedList ? of * static_cast<int64_t>(width)
                                          : static_cast<int64_t>(load_signed(array, of, width));
  };
  const auto append_parts = [&](const ArrowArray& parent, int64_t row) {
    for (const Part& part : parts_)
      part.reader ? part.reader->append(*parent.children[part.child], row, out) : out.put<u8>(0);
  };
  switch (type_->form) {
    case Form::Other:
    case Form::Null:
      return;
    case Form::Bool:
      return out.put<u8>(load<u8>(array, at / 8) >> at % 8 & 1);
    case Form::Signed:
    case Form::Decimal:
      return append_number(load_signed(array, at, width), out);
    case Form::Unsigned:
      return append_number(load_unsigned(array, at, width), out);
    case Form::Float:
      return encode(out, width == 4 ? f64{load<float>(array, at)} : load<f64>(array, at));
    case Form::Date:
    case Form::Timestamp:
    case Form::Duration:
      return append_time(static_cast<int64_t>(load_signed(array, at, width)), out);
    case Form::Text:
      return append_text({static_cast<const char*>(array.buffers[2]) + offset(at),
                          static_cast<size_t>(offset(at + 1) - offset(at))},
                         out);
    case Form::TextView:
      return append_text(load_view(array, at), out);
    case Form::Struct:
      return append_parts(array, at);
    case Form::Dictionary:
      if (const auto& values = parts_[0].reader)
        values->append(*array.dictionary, static_cast<int64_t>(load_unsigned(array, at, width)),
                       out);
      return;
    case Form::List:
    case Form::FixedList:
    case Form::Map:
      out.put(static_cast<u32>(offset(at + 1) - offset(at)));
      const ArrowArray& parent = shape_->kind == Kind::Map ? *array.children[0] : array;
      for (int64_t item = offset(at), end = offset(at + 1); item < end; ++item)
        append_parts(parent, item + (&parent == &array ? 0 : parent.offset));
  }
}

void ValueReader::append_number(i128 units, Bytes& out) const {
  const Kind kind = shape_->kind;
  const int from = type_->scale, to = shape_->scale;
  if (kind == Kind::F64) return encode(out, decimal::to_float(units, from));
  const i128 value = from == to ? units : decimal::rescale(units, from, to);
  const size_t width = kind == Kind::Decimal ? io::decimal_width(*shape_) : io::width_of(kind);
  const i128 above =
      kind == Kind::Decimal ? 0 : value >> (8 * width - (io::is_signed(kind) ? 1 : 0));
  const bool fits = kind == Kind::Decimal ? decimal::fits(value, shape_->precision)
                                          : above == 0 || (above == -1 && io::is_signed(kind));
  if (!fits || (to < from && decimal::rescale(value, to, from) != units))
    refuse(decimal::text_of(units, from));
  if (width == 8) return out.put(static_cast<u64>(value));
  std::memcpy(out.extend(width), &value, width);
}

void ValueReader::append_time(int64_t count, Bytes& out) const {
  const bool is_date = shape_->kind == Kind::Date;
  const i128 value = !is_date              ? i128{count} * type_->unit
                     : type_->unit == kDay ? count
                                           : count / (kDay / type_->unit);
  if (value < (is_date ? kFirstDay : INT64_MIN) || value > (is_date ? kLastDay : INT64_MAX))
    refuse("a time out of range");
  is_date ? out.put(static_cast<i32>(value)) : out.put(static_cast<i64>(value));
}

void ValueReader::append_text(std::string_view text, Bytes& out) const {
  if (text.size() > INT32_MAX || !text::is_utf8(text)) refuse(io::excerpt(text));
  if (shape_->kind == Kind::String) {
    out.put(static_cast<u32>(text.size()));
    return out.append(text);
  }
  io::Conventions conventions{.decimal = io::Decimal::Point};
  std::string encoded, cause;
  if (io::read_cell({shape_, shape_, ""}, {text, true}, conventions, encoded, cause) !=
      io::Fit::Yes)
    refuse(io::excerpt(text));
  out.append(encoded);
}

}  // namespace hf::arrow_data
