// Splits delimited text into records and cells, as RFC 4180 says. A quote inside an unquoted cell
// is plain text, and blanks may stand around a quoted cell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hf/formats/columns.h"

namespace hf::io {

class CsvRecord {
 public:
  enum class Status { Whole, Unfinished, OpenQuote, TextAfterQuote };

  // Reads the record at the start of `text`. With `padded`, unquoted cells are trimmed.
  Status split(std::string_view text, char separator, bool padded = false);

  // The cells last until the next split(), and no longer than the text.
  const std::vector<Cell>& cells() const { return cells_; }
  // Of a whole record: its bytes, with the line end. After a fault: where the quote opened.
  size_t size() const { return size_; }
  // The number of cells up to the last that holds anything.
  size_t filled() const;
  bool blank() const;

 private:
  void unescape();

  std::vector<Cell> cells_;
  std::vector<size_t> escaped_;  // Cells with doubled quotes.
  std::vector<char> unescaped_;
  size_t size_ = 0;
};

}  // namespace hf::io
