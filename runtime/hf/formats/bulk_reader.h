// Takes regular rows from a text with a BulkParser: on this thread, or on several once the text
// proves to be a long file.
#pragma once

#include <optional>

#include "hf/formats/file_stretches.h"
#include "hf/formats/formats.h"
#include "hf/formats/read_ahead.h"

namespace hf::io {

class BulkReader {
 public:
  // The references are kept.
  BulkReader(std::unique_ptr<BulkParser> parser, TextBuffer& text, const ReadSettings& settings)
      : parser_(std::move(parser)), text_(text), settings_(settings), stretches_(text, *parser_) {}

  // Fills an empty block, or gives false. Until it has, what the parser refers to must not change.
  bool take(Block& block);

  // Between blocks: the next rows, if workers can share them out. Once this has been asked, no
  // thread reads ahead.
  Stretches* stretches();
  // In another process: the same stretches, if this is the same file.
  Stretches* stretches_at(const FileStretches::Place& place) {
    return stretches_.adopt(place) ? &stretches_ : nullptr;
  }

  // How many rows the general parser should take before take() can do anything.
  size_t irregular_rows = 0;

 private:
  const ParsedRows* read_ahead();
  const ParsedRows* read_here();

  std::unique_ptr<BulkParser> parser_;
  TextBuffer& text_;
  const ReadSettings& settings_;
  ParsedRows parsed_;
  FileStretches stretches_;
  bool is_dealt_ = false, has_just_taken_ = false;

  uint64_t ahead_from_ = 2 * ReadAhead::kPieceBytes, ahead_pause_ = ReadAhead::kPieceBytes;
  std::optional<ReadAhead> ahead_;  // Last, so that its threads end before what they use.
};

}  // namespace hf::io
