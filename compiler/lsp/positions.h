// The protocol counts lines from 0 and columns in UTF-16 units; the compiler counts both from 1,
// and columns in code points. A carriage return by itself ends a line only for the protocol.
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
  size_t offset_of(SourceRange place) const;
  Position position_at(size_t offset) const;
  // Without its line end.
  std::u32string_view protocol_line(size_t line) const;

  std::u32string text_;
  std::vector<size_t> compiler_lines_ = {0}, protocol_lines_ = {0};  // Where each starts.
};

// A place just after a one-line range still counts, as that is where the cursor is after typing.
bool covers(SourceRange range, SourceRange place);

std::string path_of_uri(std::string_view uri);
std::string uri_of_path(const std::string& path);

}  // namespace hfc::lsp
