// Turns the rows of Arrow's record batches into an input's items, a table's `_diff` included.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arrow_data/value_reader.h"

namespace hf::arrow_data {

class RowReader {
 public:
  // The references are kept. The `unread` fields get any value. With `removes`, the rows leave a
  // table. Throws Misfit.
  RowReader(const ColumnType& batch, const Shape& item, const std::vector<uint32_t>& unread = {},
            bool removes = false);

  // Those of the batch that it reads.
  std::vector<size_t> columns() const;
  // Appends any number of items of one size, and gives the number. Throws Misfit.
  size_t append(const ArrowArray& batch, int64_t row, Bytes& out);
  // Whether each row is one item of scalars, so that whole columns can be read at a time.
  bool can_write_cells() const { return !constants_.empty(); }
  // Appends what follows the count in a ColumnarFrame::Cells. Throws Misfit.
  void append_cells(const ArrowArray& batch, int64_t row, size_t count, Bytes& out);
  // Of the latest value that was read, from 1.
  size_t last_column() const { return last_column_ + 1; }

 private:
  struct Field {
    size_t column = 0;
    std::optional<ValueReader> reader = {};
    std::string filler = {};
    bool is_beside_key = false;
    std::vector<u64> slots = {};  // As in a ColumnarFrame::Cells.
  };

  void plan_cells();
  int64_t copies_of(const ArrowArray& batch, int64_t at);

  const Shape& item_;
  const bool removes_;
  std::vector<Field> fields_;
  Field diff_;
  size_t last_column_ = 0;
  std::string constants_;  // A row of fillers.
  std::vector<u64> words_;
  Bytes texts_;
};

}  // namespace hf::arrow_data
