// Values in PostgreSQL's text format, to their encoding here and back.
#pragma once

#include <optional>
#include <string>

#include "hf/formats/columns.h"
#include "postgres/catalog.h"

namespace hf::postgres {

// Whether any of the column's values can be of that type.
bool may_fit(const Column& column, const Shape& shape);
// False if it is no value of that type.
bool encode_value(const Column& column, std::optional<std::string_view> text, const Shape& shape,
                  std::string& out);
// Takes a value from `in`, and appends it as an element of an array of text. Throws hf::Error.
void append_element(std::string& out, const io::Column& column, io::ByteReader& in);

}  // namespace hf::postgres
