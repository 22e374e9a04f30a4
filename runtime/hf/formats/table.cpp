#include "hf/formats/table.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "hf/formats/text/unicode.h"

namespace hf::io {

TextTable::TextTable(std::vector<Heading> headings) : headings_(std::move(headings)) {}

TextTable::TextTable(const std::vector<Column>& columns) {
  for (const Column& column : columns)
    headings_.push_back(
        {column.name, is_number(column.value->kind) || column.value->kind == Kind::Decimal});
}

void TextTable::add_cell(std::string_view text) { cells_.push_back(printable(text)); }

void TextTable::render(std::string& out, size_t count, bool with_headings) {
  const size_t width = headings_.size(), end = count * width;
  const std::vector<size_t> before = widths_;
  std::vector<std::string> names, rules;
  widths_.resize(width);
  for (size_t i = 0; i < width; ++i) {
    names.push_back(headings_[i].name);
    widths_[i] = std::max(widths_[i], display_width(names[i]));
    for (size_t at = i; at < end; at += width)
      widths_[i] = std::max(widths_[i], display_width(cells_[at]));
    rules.emplace_back(widths_[i], '-');
  }
  const bool named =
      std::any_of(names.begin(), names.end(), [](auto& name) { return !name.empty(); });
  if (named && (with_headings || widths_ != before)) {
    if (!with_headings && !before.empty()) out += '\n';
    append_line(out, names.data());
    append_line(out, rules.data());
  }
  for (size_t at = 0; at < end; at += width) append_line(out, &cells_[at]);
  cells_.erase(cells_.begin(), cells_.begin() + static_cast<std::ptrdiff_t>(end));
}

void TextTable::append_line(std::string& out, const std::string* cells) const {
  const size_t start = out.size();
  for (size_t i = 0; i < headings_.size(); ++i) {
    const size_t padding = widths_[i] - display_width(cells[i]);
    const size_t left = headings_[i].numeric ? padding : 0;
    out.append(left, ' ').append(cells[i]).append(padding - left + 2, ' ');
  }
  while (out.size() > start && out.back() == ' ') out.pop_back();
  out += '\n';
}

}  // namespace hf::io
