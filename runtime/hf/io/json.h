// Converts between JSON and the binary encoding, led by a Shape.
#pragma once

#include <string>
#include <string_view>

#include "hf/formats/scalars/scalars.h"
#include "hf/io/bytes.h"
#include "hf/values/shape.h"

namespace hf {

std::string to_json(const Shape& shape, std::string_view encoded);

// Throws hf::Error with the cause alone; the caller knows the place.
std::string from_json(const Shape& shape, std::string_view text);

using io::spell;

namespace io {

// Takes one value from `in`.
void append_json(std::string& out, const Shape& shape, ByteReader& in);
void append_json_string(std::string& out, std::string_view text);

}  // namespace io
}  // namespace hf
