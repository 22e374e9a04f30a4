// A list of records with the same fields, which prints as aligned text or as JSON.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace hfc {

// Nothing, a yes or no, a number, text, or a list of names.
using Cell = std::variant<std::monostate, bool, size_t, std::string, std::vector<std::string>>;

struct Table {
  struct Column {
    std::string key;      // In JSON.
    std::string heading;  // In text; with none, only JSON has the column.
  };

  std::string key;
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows = {};
  std::string legend = {};  // In text, under the rows.
};

// Its title, then indented rows; "none" if it has no rows.
std::string table_text(const Table& table);

}  // namespace hfc
