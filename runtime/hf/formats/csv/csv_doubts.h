// Rows of delimited text that are valid, and yet may not mean what they are read as. Each kind gets
// one warning in a file. Also: which option might make a bad row good.
#pragma once

#include <string>
#include <vector>

#include "hf/formats/csv/csv_layout.h"
#include "hf/formats/csv/csv_record.h"

namespace hf::io {

// Each call is about the row at the start of the text.
class CsvDoubts {
 public:
  // The references are kept. layout.quotes_all is cleared once it has been warned of.
  CsvDoubts(CsvLayout& layout, const std::vector<Column>& columns, const TextBuffer& text,
            const ReadSettings& settings)
      : layout_(layout), columns_(columns), text_(text), settings_(settings) {}

  // For a row that fits the columns. False if it is the header again.
  bool is_item(const CsvRecord& record, std::string_view row);
  void skipped_blank(const CsvRecord& record, std::string_view following);
  // Whenever no more rows can be taken.
  void check_end();

  // To follow the cause of a fault. Empty, or starts with a semicolon.
  std::string advice(const CsvRecord& record, std::string_view row) const;
  std::string advice_on_quotes(std::string_view from_quote) const;

 private:
  bool swallows_rows(std::string_view row) const;
  void check_empty_text(const CsvRecord& record);
  void note_total(std::string_view row);
  std::string option(const char* name, const char* value) const;
  void warn(uint64_t line, const std::string& text) const;
  void warn_once(bool& warned, const std::string& text) const;

  CsvLayout& layout_;
  const std::vector<Column>& columns_;
  const TextBuffer& text_;
  const ReadSettings& settings_;
  // A row that is labelled as totals, if only blank rows have followed it up to this offset.
  uint64_t total_line_ = 0, total_end_ = 0;
  bool warned_of_header_ = false, warned_of_blank_ = false, warned_of_quote_ = false;
};

}  // namespace hf::io
