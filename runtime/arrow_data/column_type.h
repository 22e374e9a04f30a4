// The type of an Arrow column, and the type here that is nearest to it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arrow_data/abi.h"
#include "hf/values/shape.h"

namespace hf::arrow_data {

struct ColumnType {
  enum class Form : uint8_t {
    Other,
    Null,
    Bool,
    Signed,
    Unsigned,
    Float,
    Decimal,
    Date,
    Timestamp,
    Duration,
    Text,
    TextView,
    List,
    FixedList,
    Map,
    Struct,
    Dictionary,
  };

  explicit ColumnType(const ArrowSchema& schema);

  // Has shape() make an Option wherever the array has a null.
  void note_nulls(const ArrowArray& array);
  // None if no type here holds it. A struct leaves out such fields.
  std::optional<Shape> shape() const;

  std::string name, format;
  Form form = Form::Other;
  size_t width = 0;  // Of a value, an offset or an index, in bytes; or the length of a FixedList.
  int64_t unit = 1;  // Of a time, in nanoseconds.
  int precision = 0, scale = 0;
  std::vector<ColumnType> parts;  // Its children, or its dictionary.
  bool has_nulls = false;
};

inline bool is_null(const ArrowArray& array, int64_t at) {
  const auto* const valid =
      static_cast<const uint8_t*>(array.n_buffers > 0 ? array.buffers[0] : nullptr);
  return array.n_buffers == 0 || (valid != nullptr && (valid[at / 8] >> at % 8 & 1) == 0);
}

}  // namespace hf::arrow_data
