// A typed value as JSON, for `{:?}` and for to_string() of anything but a scalar.
#pragma once

#include "hf/io/json.h"
#include "hf/values/string.h"

namespace hf {

template <class T>
String json_of(const T& value) {
  static const Shape shape = shape_of<T>();
  Bytes encoded;
  hf::encode(encoded, value);
  return to_json(shape, encoded.view());
}

}  // namespace hf
