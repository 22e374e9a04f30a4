// Values as the runtime's binary encoding (hf/values/shape.h), and as text.
#pragma once

#include <string>
#include <string_view>

#include "compiler/interp/value.h"
#include "compiler/ir/types.h"
#include "hf/values/shape.h"

namespace hfc::interp {

hf::Shape shape_of(const Types& types, TypeId type);

std::string encode(const Types& types, TypeId type, const Value& value);
// Removes one value from the front of `bytes`, which must be well formed.
Value decode(const Types& types, TypeId type, std::string_view& bytes);

std::string to_json(const Types& types, TypeId type, const Value& value);
// As to_string() gives it: text and times bare, anything else as JSON.
std::string to_text(const Types& types, TypeId type, const Value& value);

}  // namespace hfc::interp
