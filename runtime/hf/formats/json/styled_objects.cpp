// Reads the objects of types that have a #[json]. Several types may share one object's members, so
// the places of those are noted first.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "hf/formats/json/json_parser.h"
#include "hf/formats/json/json_style.h"
#include "hf/formats/table_rows.h"
#include "hf/formats/text/unicode.h"

namespace hf::io {

struct JsonParser::Object {
  // 0 if there is none.
  size_t place_of(std::string_view name, const JsonParser& parser) const {
    size_t place = 0;
    for (const auto& [key, at] : members) {
      if (key == name && std::exchange(place, at) != 0)
        parser.fail_at(at, "the key " + excerpt(name) + " occurs twice");
    }
    return place;
  }
  [[noreturn]] void fail_missing(std::string_view name, const Shape& shape,
                                 const JsonParser& parser) const {
    parser.fail_at(start, "the member " + excerpt(name) + " of " + shape.name +
                              " is missing from " +
                              excerpt(parser.text_.substr(start, end - start)));
  }

  size_t start = 0, end = 0;
  std::vector<std::pair<std::string, size_t>> members = {};
};

void JsonParser::styled_object(const Shape& shape, std::string& out) {
  Object found = {at_};
  object(
      [&](std::string_view name) {
        found.members.emplace_back(name, at_);
        skip();
      },
      /*keys_wanted=*/false);
  found.end = at_;
  if (shape.table != Shape::Table::None) diff_offset_ = found.place_of(kDiff, *this);
  styled_fields(shape, found, out);
  at_ = found.end;
}

void JsonParser::styled_fields(const Shape& shape, const Object& found, std::string& out) {
  if (shape.kind == Kind::Enum) return tagged_variant(shape, found, out);
  for (size_t i = 0; i < shape.parts.size(); ++i) {
    const Shape& part = shape.parts[i];
    if (has_json_flag(shape, i, kFlatten)) {
      styled_fields(part, found, out);
    } else if (const size_t place = found.place_of(json_name(shape, i), *this)) {
      const std::string_view outer = std::exchange(field_, json_name(shape, i));
      at_ = place;
      value(part, out);
      field_ = outer;
    } else if (part.kind == Kind::Option || has_json_flag(shape, i, kHasDefault) ||
               (is_beside_key(shape, i) && diff_at(diff_offset_) < 0)) {
      put_filler(part, out);
    } else {
      found.fail_missing(json_name(shape, i), shape, *this);
    }
  }
}

void JsonParser::tagged_variant(const Shape& shape, const Object& found, std::string& out) {
  const auto go_to = [&](std::string_view member) {
    at_ = found.place_of(member, *this);
    if (at_ == 0) found.fail_missing(member, shape, *this);
  };
  go_to(json_tag(shape));
  const size_t start = at_;
  const std::string_view name = string();
  const size_t index = find_json_name(shape, name);
  if (index == shape.parts.size())
    fail_at(start, excerpt(name) + " is not a variant of " + shape.name);
  put_bits(out, index, 4);
  const Shape& payload = shape.parts[index];
  if (has_json_members(payload)) return styled_fields(payload, found, out);
  if (is_unit(payload)) return;
  go_to(kPayloadMember);
  value(payload, out);
}

}  // namespace hf::io
