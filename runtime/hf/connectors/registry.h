// Which connector the PATH of an input or output names.
#pragma once

#include <string>
#include <string_view>

#include "hf/connectors/connector.h"

namespace hf::host {

// A path with no known prefix is a file.
const Scheme& scheme_of(std::string_view path);

// Whether it names a file, and is neither empty nor "-".
bool is_file_path(std::string_view path);

// The type of one row of text, for a stream on that path. Throws UsageError if it cannot be there.
const Shape& row_shape(std::string_view path, const Definition::Stream& stream);

// What a file's path looks like, when it was probably not meant as one.
enum class UnknownScheme {
  None,
  Url,      // WORD://...
  Address,  // WORD:HOST:PORT
};
UnknownScheme unknown_scheme(std::string_view path);

// All forms of a path, as a phrase.
std::string describe_paths();

}  // namespace hf::host
