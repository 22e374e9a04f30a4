#include "hf/formats/csv/csv_doubts.h"

#include <algorithm>
#include <utility>

#include "hf/formats/text/unicode.h"

namespace hf::io {

bool CsvDoubts::is_item(const CsvRecord& record, std::string_view row) {
  if (!layout_.header.empty() && bare_line(row) == layout_.header_line) {
    // A list of words may well hold the word at its head.
    const bool is_header = layout_.width > 1 || row.starts_with(kByteOrderMark);
    warn_once(warned_of_header_,
              is_header
                  ? "this row is the header again, and is skipped; if it is data, change its quotes"
                  : "this row is the same as the header, and is read as data");
    return !is_header;
  }
  if (!settings_.dialect.quotes && !warned_of_quote_ && swallows_rows(row)) {
    warn_once(warned_of_quote_,
              "a quoted cell here holds what look like whole rows; if quotes are "
              "plain text, use " +
                  option("--quote", "none") + ", and if not, " + option("--quote", "double"));
  }
  if (layout_.quotes_all) check_empty_text(record);
  note_total(row);
  return true;
}

void CsvDoubts::check_empty_text(const CsvRecord& record) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const size_t at = layout_.cell_of[i];
    if (at == CsvLayout::kAbsent || !columns_[i].optional() || !columns_[i].textual()) continue;
    if (const Cell cell = record.cells()[at]; !cell.quoted || !cell.text.empty()) continue;
    layout_.quotes_all = false;
    return warn(text_.line(), "\"\" in column " + std::to_string(at + 1) +
                                  " is read as empty text and not as None, although this file "
                                  "quotes every cell; " +
                                  option("--quote", "double") + " says that this is meant");
  }
}

void CsvDoubts::note_total(std::string_view row) {
  const auto is_numeric = [](const Column& column) { return is_number(column.value->kind); };
  if (text_.line() <= 2 || !is_labelled_total(row, layout_.separator) ||
      std::ranges::none_of(columns_, is_numeric))
    return;
  total_line_ = text_.line();
  total_end_ = text_.offset() + row.size();
}

void CsvDoubts::check_end() {
  if (total_line_ == 0 || !text_.complete() || !text_.pending().empty()) return;
  const uint64_t line = std::exchange(total_line_, 0);
  if (text_.offset() == total_end_)
    warn(line, "this last row looks like the totals of the others, and is read as data");
}

// Whether it has several lines, each with the separators of a row.
bool CsvDoubts::swallows_rows(std::string_view row) const {
  if (layout_.width < 2 || row.find('\n') + 1 >= row.size()) return false;
  for (size_t end; (end = row.find('\n')) != row.npos; row.remove_prefix(end + 1)) {
    const std::string_view line = row.substr(0, end);
    const size_t cells = 1 + std::ranges::count(line, layout_.separator);
    if (cells != layout_.width && !trim(line).empty()) return false;
  }
  return true;
}

// A spreadsheet writes an empty cell of the only column as an empty line.
void CsvDoubts::skipped_blank(const CsvRecord& record, std::string_view following) {
  if (text_.offset() == total_end_) total_end_ += record.size();
  const bool may_be_cell = columns_[0].optional() || columns_[0].textual();
  if (layout_.width != 1 || !may_be_cell || record.cells().size() != 1) return;
  if (text_.complete() && trim(following).empty()) return;
  warn_once(warned_of_blank_, std::string("empty lines are skipped; if they are rows, write ") +
                                  (columns_[0].optional() ? "NA" : "\"\"") + " in them, or use " +
                                  option("--format", "lines"));
}

std::string CsvDoubts::advice(const CsvRecord& record, std::string_view row) const {
  if (std::string advice = advice_on_comments(bare_line(row), settings_); !advice.empty())
    return advice;
  const std::string remedy = ", remove it or use --on-bad-row skip";
  if (is_labelled_total(row, layout_.separator)) return "; if this is a row of totals" + remedy;
  if (layout_.header.empty() && text_.line() == 1 && layout_.width > 1 && record.filled() == 1)
    return "; if this is a title" + remedy;
  const bool spans_lines = row.find('\n') + 1 < row.size();
  const bool escapes =
      row.find(std::string{'\\', layout_.separator}) != row.npos || row.find("\\\"") != row.npos;
  return spans_lines || escapes ? advice_on_quotes(row) : "";
}

std::string CsvDoubts::advice_on_quotes(std::string_view from_quote) const {
  const std::string_view line = from_quote.substr(0, from_quote.find('\n'));
  if (!settings_.dialect.backslash && line.find('\\') != line.npos)
    return "; if a backslash escapes, use " + option("--escape", "backslash");
  if (!settings_.dialect.quotes)
    return "; if quotes are plain text, use " + option("--quote", "none");
  return "";
}

std::string CsvDoubts::option(const char* name, const char* value) const {
  return name + (" " + settings_.name) + "=" + value;
}

void CsvDoubts::warn(uint64_t line, const std::string& text) const {
  if (settings_.on_warning)
    settings_.on_warning(text_.name() + ":" + std::to_string(line) + ": warning: " + text);
}

void CsvDoubts::warn_once(bool& warned, const std::string& text) const {
  if (!std::exchange(warned, true)) warn(text_.line(), text);
}

}  // namespace hf::io
