// The type Json: any JSON value, kept as its text so that its numbers stay as they were written.
#pragma once

#include "hf/io/json.h"
#include "hf/values/option.h"
#include "hf/values/string.h"
#include "hf/values/vec.h"

namespace hf {

struct Json {
  String text;  // Without blanks, and with only the escapes that are needed. Empty for null.

  bool equals(const Json& other) const { return text.equals(other.text); }
  int compare(const Json& other) const { return text.compare(other.text); }
  u64 hash_onto(u64 seed) const { return text.hash_onto(seed); }
  void encode(Bytes& out) const { text.encode(out); }
  void decode(Reader& in) { text.decode(in); }
  static Shape shape() { return make_shape(Shape::Kind::Json); }
};

inline bool is_null(const Json& json) { return json.text.empty(); }
// Null if there is none.
Json member(const Json& object, const String& key);
Json member(const Json& array, i64 index);
// Of an array. Anything else has none.
Vec<Json> items(const Json& array);
Option<Json> parse_json(const String& text);

Json json_from(const Shape& shape, std::string_view encoded);
// False if it is no value of that shape.
bool json_into(const Shape& shape, const Json& json, std::string& encoded);

template <class T>
Json as_json(const T& value) {
  static const Shape shape = shape_of<T>();
  Bytes encoded;
  hf::encode(encoded, value);
  return json_from(shape, encoded.view());
}

template <class T>
Option<T> read_json(const Json& json) {
  static const Shape shape = shape_of<T>();
  std::string encoded;
  if (!json_into(shape, json, encoded)) return {};
  Reader in(encoded);
  return Option<T>(decoded<T>(in));
}

}  // namespace hf
