// Turns the values of an Arrow column into the encoding of a type here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arrow_data/column_type.h"
#include "hf/values/bytes.h"
#include "hf/values/error.h"

namespace hf::arrow_data {

// A column or a value that the type cannot hold. Its message is the cause alone.
class Misfit : public Error {
 public:
  using Error::Error;
};

// Of a struct's child that a field names, if need be in another case or spacing.
std::optional<size_t> find_column(const ColumnType& record, const std::string& field);

class ValueReader {
 public:
  // The references are kept. Throws Misfit.
  ValueReader(const ColumnType& type, const Shape& shape);

  // `row` does not count the array's offset. Throws Misfit.
  void append(const ArrowArray& array, int64_t row, Bytes& out) const;
  // For a scalar or an Option of one: writes the slots (hf/io/cells.h) of `count` rows, `stride`
  // apart. Texts go to `texts`, and their addresses are offsets there. Throws Misfit.
  void write_cells(const ArrowArray& array, int64_t row, size_t count, u64* words, size_t stride,
                   Bytes& texts) const;

 private:
  struct Part;

  void match_fields();
  bool write_plain_words(const ArrowArray& array, int64_t at, size_t count, u64* words) const;
  bool write_plain_texts(const ArrowArray& array, int64_t at, size_t count, u64* offsets,
                         u64* sizes, Bytes& texts) const;
  void append_present(const ArrowArray& array, int64_t at, Bytes& out) const;
  void append_number(i128 units, Bytes& out) const;
  void append_time(int64_t count, Bytes& out) const;
  void append_text(std::string_view text, Bytes& out) const;
  [[noreturn]] void refuse(const std::string& value) const;

  const ColumnType* type_;
  const Shape *declared_, *shape_;  // The second is inside any Option.
  bool is_copied_ = false;          // Whether the bytes of a value are its encoding.
  std::vector<Part> parts_;
};

struct ValueReader::Part {
  size_t child = 0;
  std::optional<ValueReader> reader = {};  // None for an Option that has no column.
};

}  // namespace hf::arrow_data
