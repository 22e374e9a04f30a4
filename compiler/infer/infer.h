// Guesses the type of a file's rows, for `hfc infer`.
#pragma once

#include <string>

#include "hf/formats/formats.h"
#include "hf/formats/text/streams.h"

namespace hf::io {

// .hf source with an `input`, and the structs it needs, that reads the CSV, TSV or JSON Lines in
// `stream`. Names come from `path`. Throws hf::Error.
std::string infer_source(Stream stream, const std::string& path, const ReadSettings& settings = {});

}  // namespace hf::io
