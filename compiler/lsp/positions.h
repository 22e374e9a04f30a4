// The protocol counts lines from 0 and columns in UTF-16 units; the compiler counts both from 1,
// and columns in code points.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/source.h"

namespace hfc::lsp {

struct Position {
  uint32_t line = 0;
  uint32_t character = 0;
};

class Lines {
 public:
  explicit Lines(std::string_view text);

  Position start_of(SourceRange range) const { return after(range, 0); }
  Position end_of(SourceRange range) const { return after(range, range.length); }
  Position end() const;
  // An empty range in `file`.
  SourceRange place(Position position, FileId file) const;
  // The text of a place's line, before it and from it on.
  std::pair<std::string, std::string> around(SourceRange place) const;

 private:
  Position after(SourceRange range, size_t count) const;

  std::vector<std::u32string> lines_;
};

// A place just after a one-line range still counts, as that is where the cursor is after typing.
bool covers(SourceRange range, SourceRange place);

std::string path_of_uri(std::string_view uri);
std::string uri_of_path(const std::string& path);

}  // namespace hfc::lsp
