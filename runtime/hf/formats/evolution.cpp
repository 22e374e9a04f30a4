#include "hf/formats/evolution.h"

#include <algorithm>
#include <vector>

#include "hf/formats/schema.h"
#include "hf/io/bytes.h"

namespace hf::io {
namespace {

size_t member_named(const Shape& shape, const std::string& label) {
  return std::ranges::find(shape.labels, label) - shape.labels.begin();
}

bool widens(const Shape& before, const Shape& now) {
  if (before.kind == Kind::Decimal && now.kind == Kind::Decimal)
    return now.scale == before.scale && now.precision >= before.precision;
  return is_integer(before.kind) && is_integer(now.kind) &&
         width_of(now.kind) > width_of(before.kind) &&
         (is_signed(now.kind) || !is_signed(before.kind));
}

std::string why_no_struct(const Shape& before, const Shape& now) {
  for (size_t i = 0; i < now.parts.size(); ++i) {
    const size_t old = member_named(before, now.labels[i]);
    const std::string cause = old < before.parts.size()
                                  ? why_no_evolution(before.parts[old], now.parts[i])
                              : now.parts[i].kind == Kind::Option ? ""
                                                                  : "it is new, and no Option";
    if (!cause.empty()) return "the field " + now.labels[i] + ": " + cause;
  }
  return "";
}

void evolve_struct(const Shape& before, const Shape& now, hf::Reader& in, std::string& out) {
  std::vector<std::string_view> fields;
  for (const Shape& part : before.parts) fields.push_back(take_value(part, in));
  for (size_t i = 0; i < now.parts.size(); ++i) {
    const size_t old = member_named(before, now.labels[i]);
    hf::Reader field(old < fields.size() ? fields[old] : "");
    old < fields.size() ? evolve(before.parts[old], now.parts[i], field, out) : put_bits(out, 0, 1);
  }
}

}  // namespace

std::string why_no_evolution(const Shape& before, const Shape& now) {
  if (now.kind == Kind::Option && before.kind != Kind::Option)
    return why_no_evolution(before, now.parts[0]);
  if (widens(before, now)) return "";
  if (before.kind == Kind::Struct && now.kind == Kind::Struct) return why_no_struct(before, now);
  const bool is_enum = before.kind == Kind::Enum;
  if (before.kind != now.kind || now.kind == Kind::Decimal ||
      (!is_enum && before.parts.size() != now.parts.size()))
    return schema_text(before) + " cannot become " + schema_text(now);
  for (size_t i = 0; i < before.parts.size(); ++i) {
    const size_t part = is_enum ? member_named(now, before.labels[i]) : i;
    if (part == now.parts.size()) return "the variant " + before.labels[i] + " has gone";
    if (std::string cause = why_no_evolution(before.parts[i], now.parts[part]); !cause.empty())
      return cause;
  }
  return "";
}

void evolve(const Shape& before, const Shape& now, hf::Reader& in, std::string& out) {
  if (now.kind == Kind::Option && before.kind != Kind::Option) {
    put_bits(out, 1, 1);
    return evolve(before, now.parts[0], in, out);
  }
  if (before.kind == Kind::Struct) return evolve_struct(before, now, in, out);
  if (before.kind == Kind::Enum) {
    const uint32_t variant = in.get<uint32_t>();
    const size_t index = member_named(now, before.labels.at(variant));
    put_bits(out, index, 4);
    return evolve(before.parts[variant], now.parts[index], in, out);
  }
  if (before.kind < Kind::Tuple) {
    const std::string_view value = take_value(before, in);
    out += value;
    if (!widens(before, now)) return;
    const bool is_negative =
        (is_signed(before.kind) || before.kind == Kind::Decimal) && (value.back() & 0x80) != 0;
    const size_t width = now.kind == Kind::Decimal ? decimal_width(now) : width_of(now.kind);
    out.append(width - value.size(), is_negative ? '\xff' : '\0');
    return;
  }
  const size_t width = before.kind == Kind::Tuple ? 0 : before.kind == Kind::Option ? 1 : 4;
  const std::string_view count = in.take(width);
  out += count;
  for (uint64_t left = width == 0 ? 1 : ByteReader(count).bits(width); left > 0; --left) {
    for (size_t i = 0; i < before.parts.size(); ++i) evolve(before.parts[i], now.parts[i], in, out);
  }
}

}  // namespace hf::io
