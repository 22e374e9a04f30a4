// Works out from the first rows how a delimited file is laid out: its separator, the title lines
// and header to pass over, and which cell feeds which column.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hf/formats/columns.h"
#include "hf/formats/formats.h"
#include "hf/formats/text/text_buffer.h"

namespace hf::io {

struct CsvLayout {
  static constexpr size_t kAbsent = static_cast<size_t>(-1);

  char separator = ',';
  bool padded = false;              // A space follows each separator.
  size_t preamble = 0;              // Bytes before the first row of data.
  std::vector<std::string> header;  // Empty if there is none.
  std::string header_line;          // As it stands in the file, without its line end.
  bool quotes_all = false;          // Its numbers are quoted too, so "" may well mean no value.
  size_t width = 0;                 // Cells in a row.
  std::vector<size_t> cell_of;      // For each column. Only an optional one can be absent.
  size_t diff = kAbsent;            // The cell of a table's `_diff`.

  // For a checkpoint, which holds the header and the separator. Format 1 has more after those.
  void save(std::string& out) const;
  void restore(ByteReader in);
};

// Without a byte-order mark or a line end.
std::string_view bare_line(std::string_view row);

// Whether its first cell is a word that spreadsheets put before their sums.
bool is_labelled_total(std::string_view row, char separator);

// None if it takes more text to tell. Throws hf::Error if a struct's columns are not there.
std::optional<CsvLayout> find_csv_layout(const TextBuffer& text, const Shape& shape,
                                         const ReadSettings& settings);

// The separators to try, likeliest first. Removes a "sep=;" line from `text` and obeys it.
std::string candidate_separators(std::string_view& text, const ReadSettings& settings);

}  // namespace hf::io
