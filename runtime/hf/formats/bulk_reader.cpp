#include "hf/formats/bulk_reader.h"

#include <algorithm>

namespace hf::io {

bool BulkReader::take(Block& block) {
  has_just_taken_ = false;
  if (irregular_rows > 0) return false;
  const ParsedRows* rows = read_ahead();
  if (!rows) rows = read_here();
  if (rows->encoding != Encoding::Unknown) text_.settle_encoding(rows->encoding);
  block = rows->items;
  if (block.count == 0) block.clear();
  has_just_taken_ = block.count > 0;
  return has_just_taken_;
}

Stretches* BulkReader::stretches() {
  is_dealt_ = true;
  ahead_.reset();
  // The general parser may stand in the middle of a row.
  const bool is_at_row = has_just_taken_ && irregular_rows == 0;
  return is_at_row && stretches_.are_worthwhile() ? &stretches_ : nullptr;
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
  if (!ahead_) {
    if (is_dealt_ || !settings_.threads || settings_.threads->size() < 2 ||
        text_.offset() < ahead_from_ || text_.pending().empty() || !text_.seekable())
      return nullptr;
    ahead_.emplace(text_, *parser_, *settings_.threads);
    ahead_from_ = text_.offset();
  }
  if (const ParsedRows* rows = ahead_->next()) {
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
