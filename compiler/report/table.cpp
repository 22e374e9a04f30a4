#include "compiler/report/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace hfc {
namespace {

// A longer cell juts out, so that one long type does not widen every row.
constexpr size_t kMaxColumnWidth = 44;

std::string cell_text(const Cell& cell) {
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag ? "yes" : "-";
  if (const auto* number = std::get_if<size_t>(&cell)) return std::to_string(*number);
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  const auto* names = std::get_if<std::vector<std::string>>(&cell);
  return names == nullptr ? "" : names->empty() ? "-" : fmt::to_string(fmt::join(*names, " "));
}

size_t code_points(std::string_view text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

}  // namespace

std::string table_text(const Table& table) {
  if (table.rows.empty()) return table.title + ": none\n";
  std::vector<std::string> lines(table.rows.size() + 1);
  size_t margin = 2;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].heading.empty()) continue;
    size_t width = 0;
    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string text =
          line == 0 ? table.columns[column].heading : cell_text(table.rows[line - 1][column]);
      if (text.empty()) continue;
      const size_t used = code_points(lines[line]);
      lines[line] += std::string(std::max(margin, used + 2) - used, ' ') + text;
      width = std::max(width, std::min(code_points(text), kMaxColumnWidth));
    }
    margin += width + 2;
  }
  return fmt::format("{}\n{}\n{}", table.title, fmt::join(lines, "\n"), table.legend);
}

}  // namespace hfc
