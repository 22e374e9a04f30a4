// Aligned tables for people. Rows are held until they are rendered, so that columns can be sized.
#pragma once

#include <string>
#include <vector>

#include "hf/formats/columns.h"

namespace hf::io {

class TextTable {
 public:
  struct Heading {
    std::string name;
    bool numeric = false;
  };

  explicit TextTable(std::vector<Heading> headings);
  explicit TextTable(const std::vector<Column>& columns);

  // Row after row, from left to right.
  void add_cell(std::string_view text);
  size_t rows() const { return cells_.size() / headings_.size(); }

  // Appends and forgets the first rows. Columns only widen, so a later part lines up with an
  // earlier one; if they do widen, the headings are repeated.
  void render(std::string& out, size_t count, bool with_headings);

 private:
  void append_line(std::string& out, const std::string* cells) const;

  std::vector<Heading> headings_;
  std::vector<size_t> widths_;
  std::vector<std::string> cells_;
};

}  // namespace hf::io
