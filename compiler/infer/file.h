// Declarations for a file of any format.
#pragma once

#include <string>

#include "compiler/infer/infer.h"
#include "hf/connectors/file/columnar_files.h"
#include "hf/connectors/file/files.h"

namespace hf::io {

// As infer_source().
inline std::string infer_file(const std::string& path, const ReadSettings& settings = {}) {
  const Format format = settings.format == Format::Unknown ? format_of_path(path) : settings.format;
  return is_columnar(format) ? declare_input(host::shape_of_columnar_file(path, format), path)
                             : infer_source(read_file(path), path, settings);
}

}  // namespace hf::io
