// What the parsers of all formats share: the block they fill, and what becomes of a bad row.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hf/formats/block.h"
#include "hf/formats/formats.h"
#include "hf/formats/text/text_buffer.h"

namespace hf::io {

class BulkReader;

class RowParser {
 public:
  virtual ~RowParser() = default;
  // Moves whole rows from the text into an empty block; it stays empty only if there are none. A
  // bad row is dealt with only after all rows before it have been handed over.
  virtual void parse(Block& block) = 0;
  // Its fast way, if it has one.
  virtual BulkReader* bulk() { return nullptr; }

 protected:
  RowParser(TextBuffer& text, const Shape& shape, const ReadSettings& settings)
      : text_(text), shape_(shape), settings_(settings) {}

  // Throws, or skips the first `size` bytes of the text. `offset` is where in them the fault is.
  void reject(size_t size, size_t offset, size_t column, std::string cause);
  // The same for the first line, even if its end has not arrived yet.
  void reject_line(size_t offset, size_t column, std::string cause);
  // Call before each row: drops what is left of a rejected line.
  void drop_rejected();

  // As TextBuffer::decode(), with a warning when it settles on Windows-1252.
  std::optional<std::string_view> decode(std::string_view row);
  std::string too_long() const;
  std::string not_utf8(std::string_view text) const;

  TextBuffer& text_;
  const Shape& shape_;
  const ReadSettings& settings_;

 private:
  bool dropping_ = false;
};

std::unique_ptr<RowParser> make_csv_parser(TextBuffer&, const Shape&, const ReadSettings&);
// For JSON Lines and plain lines.
std::unique_ptr<RowParser> make_line_parser(TextBuffer&, const Shape&, const ReadSettings&);

}  // namespace hf::io
