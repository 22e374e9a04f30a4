#include "hf/formats/current_rows.h"

#include <bit>
#include <cmath>
#include <utility>

#include "hf/formats/schema.h"
#include "hf/io/bytes.h"

namespace hf::io {
namespace {

template <class T>
int order_of(const T& a, const T& b) {
  return (b < a) - (a < b);
}

int compare_next(const Shape& shape, ByteReader& a, ByteReader& b);

int compare_parts(const Shape& shape, ByteReader& a, ByteReader& b) {
  for (const Shape& part : shape.parts) {
    if (const int order = compare_next(part, a, b)) return order;
  }
  return 0;
}

int compare_words(Kind kind, size_t width, ByteReader& a, ByteReader& b) {
  const uint64_t x = a.bits(width), y = b.bits(width);
  if (kind == Kind::F64) {
    const double p = std::bit_cast<double>(x), q = std::bit_cast<double>(y);
    return std::isnan(p) || std::isnan(q) ? order_of(std::isnan(p), std::isnan(q)) : order_of(p, q);
  }
  const uint64_t sign = is_integer(kind) && !is_signed(kind) ? 0 : uint64_t{1} << (8 * width - 1);
  return order_of(x ^ sign, y ^ sign);
}

// If the two are equal, both have been taken.
int compare_next(const Shape& shape, ByteReader& a, ByteReader& b) {
  const Kind kind = shape.kind;
  if (kind == Kind::String || kind == Kind::Json) return order_of(a.text(), b.text());
  if (is_scalar(kind)) return compare_words(kind, width_of(kind), a, b);
  if (is_record(kind)) return compare_parts(shape, a, b);
  if (kind == Kind::Decimal) {
    const int low = compare_words(decimal_width(shape) == 8 ? Kind::I64 : Kind::U64, 8, a, b);
    const int high = decimal_width(shape) == 8 ? 0 : compare_words(Kind::I64, 8, a, b);
    return high != 0 ? high : low;
  }
  const size_t width = kind == Kind::Option ? 1 : 4;
  const uint64_t x = a.bits(width), y = b.bits(width);
  if (kind == Kind::Enum) return x != y ? order_of(x, y) : compare_next(shape.parts.at(x), a, b);
  for (uint64_t i = 0; i < x && i < y; ++i) {
    if (const int order = compare_parts(shape, a, b)) return order;
  }
  return order_of(x, y);
}

}  // namespace

int compare_values(const Shape& shape, std::string_view a, std::string_view b) {
  ByteReader first(a), second(b);
  return compare_next(shape, first, second);
}

std::string_view field_of(const Shape& record, std::string_view value, size_t field) {
  hf::Reader in(value);
  for (size_t i = 0; i < field; ++i) take_value(record.parts[i], in);
  return take_value(record.parts[field], in);
}

ChangeType::ChangeType(Shape change) : change_(std::move(change)), row_(change_) {
  row_.table = Shape::Table::None;
  row_.key.clear();
  if (only_grows()) return;
  if (!is_record(change_.kind) || change_.parts.empty()) ByteReader::damaged();
  if (change_.kind == Kind::Tuple) {
    row_ = change_.parts[0];
    return;
  }
  row_.parts.pop_back();
  row_.labels.pop_back();
  if (!row_.json.empty()) row_.json.pop_back();
}

Change ChangeType::take(hf::Reader& in) const {
  const std::string_view row = take_value(row_, in);
  const bool is_counted =
      !only_grows() && (change_.parts.back().kind != Kind::Option || in.get<uint8_t>() != 0);
  return {row, is_counted ? in.get<int64_t>() : 1};
}

size_t ChangeType::append(std::string& out, Change change) const {
  if (only_grows()) {
    for (int64_t i = 0; i < change.count; ++i) out += change.row;
    return std::max<int64_t>(change.count, 0);
  }
  out += change.row;
  if (change_.parts.back().kind == Kind::Option) put_bits(out, 1, 1);
  put_bits(out, change.count);
  return 1;
}

std::string ChangeType::key_of(std::string_view row) const {
  std::string key(is_keyed() ? "" : row);
  for (const uint32_t field : change_.key) key += field_of(row_, row, field);
  return key;
}

void CurrentRows::apply(Change change) {
  if (change.count == 0) return;
  const auto at = entries_.try_emplace(type_.key_of(change.row)).first;
  Entry& entry = at->second;
  if (type_.is_keyed()) {
    entry = {change.count > 0, std::string(change.row)};
  } else {
    entry.count = static_cast<int64_t>(static_cast<uint64_t>(entry.count) + change.count);
  }
  if (entry.count == 0) entries_.erase(at);
}

Change CurrentRows::find(std::string_view row) const {
  const auto at = entries_.find(type_.key_of(row));
  if (at == entries_.end()) return {row, 0};
  return {type_.is_keyed() ? at->second.row : at->first, at->second.count};
}

}  // namespace hf::io
