// Guesses the type of a file's rows, for `hfc infer`.
#pragma once

#include <string>

#include "hf/formats/formats.h"
#include "hf/formats/text/streams.h"

namespace hf::io {

// .hf source with an `input`, and the structs it needs, that reads the CSV, TSV or JSON Lines in
// `stream`. Names come from `path`. Throws hf::Error.
std::string infer_source(Stream stream, const std::string& path, const ReadSettings& settings = {});

// The same for rows whose type is known, though not by names that a program can use.
std::string declare_input(const Shape& rows, const std::string& path);
// A table of such rows, with their Shape::table and key. `name` must be an identifier.
std::string declare_table(const Shape& rows, const std::string& name);
// The same for rows of JSON Lines.
std::string infer_table(Stream json_lines, const std::string& name);
std::string input_name_for(std::string_view path);

}  // namespace hf::io
