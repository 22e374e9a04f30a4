#include "hf/formats/bulk_reader.h"

#include <algorithm>

namespace hf::io {

bool BulkReader::take(Block& block) {
  if (irregular_rows > 0) return false;
  const ParsedRows* rows = read_ahead();
  if (!rows) rows = read_here();
  if (rows->encoding != Encoding::Unknown) text_.settle_encoding(rows->encoding);
  block = rows->items;
  if (block.count == 0) block.clear();
  return block.count > 0;
}

const ParsedRows* BulkReader::read_here() {
  parsed_.encoding = text_.encoding();
  irregular_rows = parser_->parse(text_.pending(), parsed_);
  irregular_rows = std::max<size_t>(irregular_rows, parsed_.items.count == 0);
  text_.consume(parsed_.bytes, parsed_.lines);
  return &parsed_;
}

// Where the threads soon meet an irregular row, they start again only after an ever longer pause.
const ParsedRows* BulkReader::read_ahead() {
  const LaneMaker* lanes = settings_.lanes && *settings_.lanes ? settings_.lanes : nullptr;
  if (!ahead_) {
    if (!settings_.workers || settings_.workers->size() < 2 || text_.offset() < ahead_from_ ||
        text_.pending().empty() || !text_.seekable())
      return nullptr;
    ahead_.emplace(text_, *parser_, *settings_.workers, lanes);
    ahead_from_ = text_.offset();
  }
  const bool lanes_withdrawn = ahead_->has_lanes() && !lanes;
  if (const ParsedRows* rows = lanes_withdrawn ? nullptr : ahead_->next()) {
    text_.pass_over(rows->bytes, rows->lines);
    return rows;
  }
  ahead_.reset();
  const bool paid = text_.offset() - ahead_from_ > 32 * ReadAhead::kPieceBytes;
  ahead_pause_ = paid ? ReadAhead::kPieceBytes : 2 * ahead_pause_;
  ahead_from_ = text_.offset() + ahead_pause_;
  return nullptr;
}

}  // namespace hf::io
