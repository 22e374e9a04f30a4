#include "hf/io/json_value.h"

#include "hf/formats/json/json_parser.h"

namespace hf {
namespace {

Json json_with_text(std::string_view compact) { return {compact == "null" ? "" : compact}; }

}  // namespace

Json member(const Json& object, const String& key) {
  Json found;
  if (!object.text.view().starts_with('{')) return found;
  io::Conventions conventions;
  io::JsonParser parser(object.text, conventions);
  parser.object([&](std::string_view name) {
    const bool wanted = name == key.view();
    const std::string_view value = parser.skip();
    if (wanted) found = json_with_text(value);
  });
  return found;
}

Json member(const Json& array, i64 index) {
  const Vec<Json> all = items(array);
  return static_cast<u64>(index) < all.size() ? all[index] : Json();
}

Vec<Json> items(const Json& array) {
  Vec<Json> all;
  if (!array.text.view().starts_with('[')) return all;
  io::Conventions conventions;
  io::JsonParser parser(array.text, conventions);
  parser.array([&] { all.push(json_with_text(parser.skip())); });
  return all;
}

Option<Json> parse_json(const String& text) {
  return text.empty() ? Option<Json>() : read_json<Json>({text});
}

Json json_from(const Shape& shape, std::string_view encoded) {
  return json_with_text(to_json(shape, encoded));
}

bool json_into(const Shape& shape, const Json& json, std::string& encoded) try {
  encoded = from_json(shape, is_null(json) ? "null" : json.text.view());
  return true;
} catch (const io::JsonError&) {
  return false;
}

}  // namespace hf
