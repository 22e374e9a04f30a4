// The fast way through CSV: find all delimiters of a run of rows, then parse it a column at a time.
//
// No field waits for the one before it, and each loop is small and predictable. Columns may come
// in any order, and unused ones cost only the scan.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hf/formats/bulk_parser.h"
#include "hf/formats/columns.h"
#include "hf/formats/csv/csv_layout.h"
#include "hf/formats/csv/csv_scan.h"
#include "hf/formats/scalars/vector_scalars.h"
#include "hf/formats/text/text_buffer.h"
#include "hf/io/cells.h"

namespace hf::io {

class ColumnParser final : public BulkParser {
 public:
  // The columns must have a cell layout. The references are kept.
  ColumnParser(const std::vector<Column>& columns, const CsvLayout& layout,
               const std::vector<Conventions>& conventions, const ReadSettings& settings);

  std::unique_ptr<BulkParser> copy() const override {
    auto other = std::make_unique<ColumnParser>(*this);
    other->may_reach_end_ = false;
    return other;
  }
  size_t parse(std::string_view text, ParsedRows& block) override;

 private:
  size_t count_regular_rows(Encoding& encoding) const;
  size_t row_start(size_t row) const { return offsets_[row * layout_.width] + uint32_t{1}; }
  size_t parse_columns(size_t rows);
  CellRun undress(CellRun cells, size_t rows);
  // Each gives the number of leading rows that it could parse.
  size_t parse_column(size_t column, size_t rows, uint64_t* out);
  size_t parse_text(size_t column, CellRun cells, size_t rows, uint64_t* out);
  template <class Parser>
  size_t parse_scalars(size_t column, CellRun cells, size_t rows, uint64_t* out, Parser parser);
  bool parse_unusual(size_t column, Cell cell, uint64_t* out);
  std::string_view unescape(std::string_view text);

  const std::vector<Column>& columns_;
  const CsvLayout& layout_;
  const std::vector<Conventions>& conventions_;
  const CsvDialect& dialect_;
  size_t row_limit_, slots_;
  bool blank_fits_;            // Whether a blank row would pass for an item.
  bool may_reach_end_ = true;  // Other threads never get a file's last row.

  size_t wanted_ = kCellRows;  // Fewer after an irregular row, as more tend to follow.
  const char* text_ = nullptr;
  CsvScan scan_;
  std::vector<uint32_t> offsets_;  // Of the delimiters, after one at -1.
  uint32_t inner_bounds_[2 * kCellRows] = {};
  ParsedRows* block_ = nullptr;
};

}  // namespace hf::io
