// Turns encoded items into an Arrow record batch.
#pragma once

#include <memory>
#include <string_view>

#include "arrow_data/abi.h"
#include "hf/io/bytes.h"

namespace hf::arrow_data {

class ColumnBuilder;

// A record's fields are the columns, and any other item is one column.
class BatchBuilder {
 public:
  explicit BatchBuilder(Shape item);
  BatchBuilder(const BatchBuilder&) = delete;
  ~BatchBuilder();

  void add(io::ByteReader& items);
  size_t rows() const;

  void export_schema(ArrowSchema& schema) const;
  // Leaves the builder empty.
  void export_rows(ArrowArray& array);

 private:
  Shape row_;
  std::unique_ptr<ColumnBuilder> columns_;
};

}  // namespace hf::arrow_data
