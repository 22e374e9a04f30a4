#include "hf/io/column_parser.h"

#include <algorithm>

#include "hf/io/plain_scalars.h"

namespace hf::io {

ColumnParser::ColumnParser(const std::vector<Column>& columns, const CsvLayout& layout,
                           const std::vector<Conventions>& conventions, size_t row_limit)
    : columns_(columns),
      layout_(layout),
      conventions_(conventions),
      row_limit_(row_limit),
      blank_fits_(std::all_of(columns.begin(), columns.end(), [](auto& c) { return c.optional() || c.textual(); })),
      cells_(count_slots(cell_layout(columns)) * kCellRows) {}

size_t ColumnParser::parse(TextBuffer& text, Block& block) {
  const std::string_view pending = text.pending().substr(0, row_limit_ + 1);
  const size_t delimiters = std::min(wanted_ * layout_.width, pending.size());
  if (offsets_.size() <= delimiters + kScanSlack) offsets_.resize(1 + delimiters + kScanSlack);
  offsets_[0] = -1;
  text_ = pending.data();
  scan_ = scan_csv(pending, layout_.separator, delimiters, offsets_.data() + 1);

  size_t rows = count_regular_rows(text);
  if (scan_.escapes) {
    unescaped_.clear();
    unescaped_.reserve(row_start(rows) + TextBuffer::kPadding);  // Cells point into it, so it must not move.
  }
  rows = scan_.dressed ? parse_columns<true>(rows) : parse_columns<false>(rows);
  block.count = rows;
  block.cells = rows ? cells_.data() : nullptr;
  text.consume(row_start(rows), rows);

  const bool stopped_short = rows < wanted_ && text.pending().find('\n') != std::string_view::npos;
  const bool again = wanted_ < kCellRows / 4;
  wanted_ = std::min(kCellRows, stopped_short ? 2 * rows + 4 : 2 * wanted_);
  return !stopped_short ? 0 : again && rows < 4 ? kCellRows / 4 : 1;
}

size_t ColumnParser::count_regular_rows(TextBuffer& text) const {
  const size_t width = layout_.width, most = scan_.delimiters / width;
  const auto ends_line = [&](size_t delimiter) { return text_[offsets_[delimiter]] == '\n'; };
  size_t rows = 0;
  while (rows < most && ends_line((rows + 1) * width)) ++rows;
  if (rows != scan_.lines) {
    // Short rows may add up to a whole one.
    size_t at = 1;
    while (at <= rows * width && ends_line(at) == (at % width == 0)) ++at;
    rows = (at - 1) / width;
  }
  rows = std::min(rows, wanted_);

  const auto keep_while = [&](auto good) {
    size_t row = 0;
    while (row < rows && good(std::string_view(text_ + row_start(row), row_start(row + 1) - row_start(row)))) ++row;
    rows = row;
  };
  if (scan_.dressed && !text.accept_as_utf8({text_, row_start(rows)})) {
    keep_while([&](std::string_view row) { return text.accept_as_utf8(row); });
  }
  if (blank_fits_) {
    const char blanks[] = {layout_.separator, ' ', '\t', '\r', '\n', '\xc2', '\xa0'};
    keep_while([&](std::string_view row) { return row.find_first_not_of(blanks, 0, sizeof blanks) != row.npos; });
  }
  if (scan_.dressed) {
    // The scan lets a carriage return follow a closing quote; here it must end the line.
    const std::string_view all(text_, row_start(rows));
    for (size_t at = 0; (at = all.find('\r', at)) != all.npos; ++at) {
      if (all[at + 1] == '\n') continue;
      keep_while([&](std::string_view row) { return row.end() <= text_ + at; });
      break;
    }
  }
  return rows;
}

template <bool kDressed>
size_t ColumnParser::parse_columns(size_t rows) {
  uint64_t* out = cells_.data();
  for (size_t i = 0; i < columns_.size(); ++i) {
    const bool optional = columns_[i].optional();
    out += optional * kCellRows;
    if (layout_.cell_of[i] != CsvLayout::kAbsent) {
      rows = optional ? parse_column<kDressed, true>(i, rows, out) : parse_column<kDressed, false>(i, rows, out);
    }
    out += columns_[i].value->kind == Kind::String ? 2 * kCellRows : kCellRows;
  }
  return rows;
}

template <bool kDressed, bool kOptional>
size_t ColumnParser::parse_column(size_t column, size_t rows, uint64_t* out) {
  const auto each = [&](auto parse) {
    return for_each_cell<kDressed, kOptional>(column, rows, out, [parse](Cell cell, uint64_t* to) mutable {
      return parse(cell.text, *to);
    });
  };
  const Kind kind = columns_[column].value->kind;
  if (is_integer(kind)) return each(plain::Integers(kind));
  if (kind == Kind::F64) return each(plain::Floats(conventions_[column].decimal));
  if (kind == Kind::Timestamp) return each(plain::Timestamps());
  if (kind == Kind::Bool) {
    return each([](std::string_view text, uint64_t& bits) { return (bits = text == "true") || text == "false"; });
  }
  if (kind != Kind::String) return each([](std::string_view, uint64_t&) { return false; });
  return for_each_cell<kDressed, kOptional>(column, rows, out, [&](Cell cell, uint64_t* to) {
    if (kOptional && cell.text.size() <= 4 && is_none(columns_[column], cell)) return false;
    if (kDressed && scan_.escapes && cell.quoted) cell.text = unescape(cell.text);
    to[0] = reinterpret_cast<uintptr_t>(cell.text.data());
    to[kCellRows] = cell.text.size();
    return true;
  });
}

template <bool kDressed, bool kOptional, class Parse>
[[gnu::noinline]] size_t ColumnParser::for_each_cell(size_t column, size_t rows, uint64_t* out, Parse parse) {
  const char* const text = text_;
  const size_t width = layout_.width;
  const uint32_t* offset = offsets_.data() + layout_.cell_of[column];
  for (size_t row = 0; row < rows; ++row, offset += width) {
    const uint32_t begin = offset[0] + 1;
    Cell cell{{text + begin, offset[1] - begin}};
    if (kDressed) {
      cell.text.remove_suffix(cell.text.ends_with('\r'));
      cell.quoted = cell.text.starts_with('"');
      cell.text = {cell.text.data() + cell.quoted, cell.text.size() - 2 * cell.quoted};
    }
    if (kOptional && !((out - kCellRows)[row] = cell.quoted || !cell.text.empty())) continue;
    if (!parse(cell, out + row) && !parse_unusual(column, cell, out + row)) [[unlikely]] return row;
  }
  return rows;
}

[[gnu::noinline, gnu::cold]] bool ColumnParser::parse_unusual(size_t column, Cell cell, uint64_t* out) {
  if (columns_[column].optional() && is_none(columns_[column], cell)) {
    *(out - kCellRows) = 0;
    return true;
  }
  // A value that teaches a convention goes to the general parser, which takes rows in order.
  Conventions learned = conventions_[column];
  return cell.text.find('"') == cell.text.npos &&
         read_scalar(columns_[column].value->kind, cell.text, learned, *out) == Fit::Yes &&
         learned == conventions_[column];
}

std::string_view ColumnParser::unescape(std::string_view text) {
  if (text.find('"') == text.npos) return text;
  const size_t start = unescaped_.size();
  for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) unescaped_ += text[i];
  return std::string_view(unescaped_).substr(start);
}

}  // namespace hf::io
