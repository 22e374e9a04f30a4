#include "compiler/support/source.h"

#include <fmt/core.h>

namespace hfc {

std::string place(const Sources& sources, SourceRange range) {
  if (!range.file) return "<generated>";
  return fmt::format("{}:{}:{}", sources[range.file].path, range.line, range.column);
}

}  // namespace hfc
