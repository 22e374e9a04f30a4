// Source files and ranges in them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/support/id.h"

namespace hfc {

struct SourceFile;
using FileId = Id<SourceFile>;

// Where a piece of text starts, and how long it is. Lines and columns count from 1, columns and
// lengths in code points. A default-made range is nowhere.
struct SourceRange {
  FileId file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t length = 0;

  friend auto operator<=>(const SourceRange&, const SourceRange&) = default;
};

struct SourceFile {
  std::string path;
  std::string text;
  // Of a file in another language: the .hf that it means, the place that each line of that comes
  // from, and the files that it includes, which follow it among the sources.
  std::string translation = {};
  std::vector<SourceRange> origins = {};
  std::vector<SourceFile> included = {};

  bool is_translated() const { return !translation.empty(); }
};
using Sources = Store<SourceFile>;

// "path:line:column".
std::string place(const Sources& sources, SourceRange range);

}  // namespace hfc
