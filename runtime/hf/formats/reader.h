// Reads the items of one file, pipe or connection, a block at a time and without ever waiting.
#pragma once

#include <memory>
#include <string>

#include "hf/formats/formats.h"
#include "hf/formats/row_parser.h"
#include "hf/formats/text/streams.h"
#include "hf/formats/text/text_buffer.h"

namespace hf::io {

// A stream that gives items itself, and no text.
class RowStream : public ByteStream {
 public:
  // Fills an empty block. False at the end.
  virtual bool next(Block& block, const ReadSettings& settings) = 0;

 private:
  std::optional<size_t> read(char* /*to*/, size_t /*room*/) final { return 0; }
};

class Reader {
 public:
  enum class Status { Items, NothingYet, End };

  // `shape` must outlive the reader. An unknown format is told from the first line.
  Reader(Stream stream, std::string name, const Shape& shape, ReadSettings settings);
  Reader(const Reader&) = delete;

  // Replaces the block, which lasts until the next call. Unless `may_read`, it takes only rows that
  // are in the buffer already. Throws hf::Error.
  Status next(Block& block, bool may_read = true);

  const ByteStream& stream() const { return text_.stream(); }
  // The number of the first line that has not been parsed.
  uint64_t line() const { return text_.line(); }
  // How far it has come in the text.
  uint64_t offset() const { return text_.offset(); }
  BulkReader* bulk() const { return parser_ ? parser_->bulk() : nullptr; }
  // Unknown until there has been a line to tell by.
  Format format() const { return settings_.format; }

 private:
  bool choose_parser();

  const Shape& shape_;
  ReadSettings settings_;
  RowStream* rows_;  // The stream, if it is one.
  TextBuffer text_;
  std::unique_ptr<RowParser> parser_;
};

}  // namespace hf::io
