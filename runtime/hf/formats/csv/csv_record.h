// Splits delimited text into records and cells, as RFC 4180 says. A quote inside an unquoted cell
// is plain text, and blanks may stand around a quoted cell. A CsvDialect changes that.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hf/formats/columns.h"
#include "hf/formats/formats.h"

namespace hf::io {

class CsvRecord {
 public:
  enum class Status { Whole, Unfinished, OpenQuote, TextAfterQuote };

  // The reference is kept.
  explicit CsvRecord(const CsvDialect& dialect) : dialect_(&dialect) {}

  // Reads the record at the start of `text`; a comment is one with no cells. With `padded`,
  // unquoted cells are trimmed.
  Status split(std::string_view text, char separator, bool padded = false);

  // The cells last until the next split(), and no longer than the text.
  const std::vector<Cell>& cells() const { return cells_; }
  // Of a whole record: its bytes, with the line end. After a fault: where the quote opened.
  size_t size() const { return size_; }
  // The number of cells up to the last that holds anything.
  size_t filled() const;
  bool blank() const;
  // Whether escapes have been replaced, which may have made any bytes.
  bool unescaped() const { return !escaped_.empty(); }

 private:
  bool is_comment(std::string_view text) const;
  size_t find_closing_quote(std::string_view text, size_t at);
  size_t find_cell_end(std::string_view text, size_t at, char separator);
  void note_escape();
  void unescape();

  const CsvDialect* dialect_;
  std::vector<Cell> cells_;
  std::vector<size_t> escaped_;  // Cells with doubled quotes or backslashes.
  std::vector<char> unescaped_;
  size_t size_ = 0;
};

}  // namespace hf::io
