#include "format1/frozen/support/source.h"

#include <fmt/core.h>

namespace frozen {

std::string place(const Sources& sources, SourceRange range) {
  if (!range.file) return "<generated>";
  return fmt::format("{}:{}:{}", sources[range.file].path, range.line, range.column);
}

}  // namespace frozen
