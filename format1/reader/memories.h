// What the interpreter saved of one node: items for each port, a table, a mark and a count. Its
// values have no types; each starts with its kind.
#pragma once

#include <string_view>
#include <vector>

#include "format1/reader/structures.h"

namespace hf::format1 {

class Memory {
 public:
  explicit Memory(Reader& in);

  // `row` says what types the values must have.
  Section section(std::string_view part, const Shape& row) const;

 private:
  struct Rows {
    size_t count = 0;
    std::string_view bytes;
  };
  static Rows take_rows(size_t count, size_t columns, Reader& in);

  std::vector<Rows> ports_;
  Rows table_, mark_;
  i64 count_;
};

}  // namespace hf::format1
