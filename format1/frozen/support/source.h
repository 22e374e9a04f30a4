// Source files and ranges in them.
#pragma once

#include <cstdint>
#include <string>

#include "format1/frozen/support/id.h"

namespace frozen {

struct SourceFile {
  std::string path;
  std::string text;
};
using FileId = Id<SourceFile>;
using Sources = Store<SourceFile>;

// Where a piece of text starts, and how long it is. Lines and columns count from 1, columns and
// lengths in code points. A default-made range is nowhere.
struct SourceRange {
  FileId file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t length = 0;

  friend auto operator<=>(const SourceRange&, const SourceRange&) = default;
};

// "path:line:column".
std::string place(const Sources& sources, SourceRange range);

}  // namespace frozen
