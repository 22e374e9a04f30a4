// The type of stored or sent rows: as text, and as a guide through their bytes.
#pragma once

#include <string>
#include <string_view>

#include "hf/values/bytes.h"
#include "hf/values/shape.h"

namespace hf::io {

// For example `{key: (i64, String), state: Option<f64>}`. The names of types are left out.
std::string schema_text(const Shape& shape);

// The other way round. Throws hf::Error.
Shape parse_schema(std::string_view text);

// Takes the encoding of one value. Throws hf::Error if the bytes are not one.
std::string_view take_value(const Shape& shape, hf::Reader& in);

}  // namespace hf::io
