// The fast way through a format: regular rows, a block at a time, on any thread.
//
// It never reports an error, and never learns a convention. It stops before the first row that it
// cannot vouch for, and leaves that to the format's general parser.
#pragma once

#include "hf/formats/block.h"
#include "hf/formats/text/text_buffer.h"

namespace hf::io {

struct ParsedRows {
  Block items;
  size_t bytes = 0, lines = 0;            // Of the text that they came from.
  Encoding encoding = Encoding::Unknown;  // Set it before parsing, which may settle on UTF-8.
  // What items.cells points into. Text cells point into the parsed text, or into `unescaped`.
  std::vector<uint64_t> cells;
  std::string unescaped;
};

class BulkParser {
 public:
  virtual ~BulkParser() = default;
  // For another thread.
  virtual std::unique_ptr<BulkParser> copy() const = 0;
  // Parses from the start of `text`, which is padded as in a TextBuffer. It gives the number of
  // rows that the general parser should take before the next call: none, unless it stopped at an
  // irregular one.
  virtual size_t parse(std::string_view text, ParsedRows& rows) = 0;
};

}  // namespace hf::io
