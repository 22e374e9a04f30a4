// What #[json] says of a struct or enum, from Shape::json.
#pragma once

#include <algorithm>
#include <string_view>

#include "hf/values/shape.h"

namespace hf::io {

enum JsonFlag : uint8_t { kSkipNone = 1, kFlatten = 2, kHasDefault = 4 };

// Under a tag, a variant's payload is this member, unless it has members of its own.
constexpr std::string_view kPayloadMember = "value";

inline std::string_view json_tag(const Shape& shape) {
  return shape.json.empty() ? std::string_view() : shape.json[0];
}
inline std::string_view json_name(const Shape& shape, size_t member) {
  return shape.json.empty() ? shape.labels[member]
                            : std::string_view(shape.json[member + 1]).substr(1);
}
inline bool has_json_flag(const Shape& shape, size_t member, JsonFlag flag) {
  return !shape.json.empty() && (shape.json[member + 1][0] & flag) != 0;
}
// The number of members, if none has that name.
inline size_t find_json_name(const Shape& shape, std::string_view name) {
  size_t member = 0;
  while (member < shape.labels.size() && json_name(shape, member) != name) ++member;
  return member;
}
inline bool has_json_members(const Shape& shape) {
  return shape.kind == Shape::Kind::Struct || !json_tag(shape).empty();
}
inline bool has_any_json_style(const Shape& shape) {
  return !shape.json.empty() || std::ranges::any_of(shape.parts, has_any_json_style);
}

}  // namespace hf::io
