#include "hf/formats/csv/column_parser.h"

#include <algorithm>

#include "hf/formats/scalars/plain_scalars.h"
#include "hf/formats/text/unicode.h"

namespace hf::io {
namespace {

std::string_view text_at(CellRun cells, size_t row) {
  const uint32_t* bounds = cells.bounds + row * cells.stride;
  const uint32_t begin = bounds[0] + 1;
  return {cells.text + begin, bounds[1] - begin};
}

// A cell is followed by its closing quote or by its delimiter.
Cell cell_at(CellRun cells, size_t row) {
  const std::string_view text = text_at(cells, row);
  return {text, *(text.data() + text.size()) == '"'};
}

}  // namespace

ColumnParser::ColumnParser(const std::vector<Column>& columns, const CsvLayout& layout,
                           const std::vector<Conventions>& conventions,
                           const ReadSettings& settings)
    : columns_(columns),
      layout_(layout),
      conventions_(conventions),
      dialect_(settings.dialect),
      row_limit_(settings.row_limit),
      slots_(count_slots(cell_layout(columns))),
      blank_fits_(std::all_of(columns.begin(), columns.end(),
                              [](auto& c) { return c.optional() || c.textual(); })) {}

size_t ColumnParser::parse(std::string_view text, ParsedRows& block) {
  block_ = &block;
  block.cells.resize(slots_ * kCellRows);
  const std::string_view pending = text.substr(0, row_limit_ + 1);
  const size_t delimiters = std::min(wanted_ * layout_.width, pending.size());
  if (offsets_.size() <= delimiters + kScanSlack) offsets_.resize(1 + delimiters + kScanSlack);
  offsets_[0] = -1;
  text_ = pending.data();
  scan_ = scan_csv(pending, layout_.separator, delimiters, offsets_.data() + 1);

  size_t rows = count_regular_rows(block.encoding);
  if (scan_.escapes) {
    block.unescaped.clear();
    block.unescaped.reserve(row_start(rows) +
                            TextBuffer::kPadding);  // Cells point into it, so it must not move.
  }
  rows = parse_columns(rows);
  // The last row of a file is the last of some block.
  if (may_reach_end_ && rows > 0 && columns_.size() > 1 &&
      is_labelled_total(pending.substr(row_start(rows - 1)), layout_.separator))
    --rows;
  block.items.count = block.lines = rows;
  block.items.cells = block.cells.data();
  block.bytes = row_start(rows);

  const bool stopped_short =
      rows < wanted_ && text.find('\n', block.bytes) != std::string_view::npos;
  const bool again = wanted_ < kCellRows / 4;
  wanted_ = std::min(kCellRows, stopped_short ? 2 * rows + 4 : 2 * wanted_);
  return !stopped_short ? 0 : again && rows < 4 ? kCellRows / 4 : 1;
}

size_t ColumnParser::count_regular_rows(Encoding& encoding) const {
  const size_t width = layout_.width, most = scan_.delimiters / width;
  const auto ends_line = [&](size_t delimiter) { return text_[offsets_[delimiter]] == '\n'; };
  size_t rows = 0;
  for (size_t at = width; rows < most && ends_line(at); at += width) ++rows;
  if (rows != scan_.lines) {
    // Short rows may add up to a whole one.
    size_t at = 1;
    while (at <= rows * width && ends_line(at) == (at % width == 0)) ++at;
    rows = (at - 1) / width;
  }
  rows = std::min(rows, wanted_);

  const auto keep_while = [&](auto good) {
    size_t row = 0;
    while (row < rows &&
           good(std::string_view(text_ + row_start(row), row_start(row + 1) - row_start(row))))
      ++row;
    rows = row;
  };
  if (scan_.dressed && !accept_as_utf8({text_, row_start(rows)}, encoding)) {
    keep_while([&](std::string_view row) { return accept_as_utf8(row, encoding); });
  }
  if (blank_fits_) {
    const char blanks[] = {layout_.separator, ' ', '\t', '\r', '\n', '\xc2', '\xa0'};
    keep_while([&](std::string_view row) {
      return row.find_first_not_of(blanks, 0, sizeof blanks) != row.npos &&
             (row[0] != layout_.header_line[0] || bare_line(row) != layout_.header_line);
    });
  }
  if (!dialect_.comment.empty())
    keep_while([&](std::string_view row) { return !row.starts_with(dialect_.comment); });
  const auto stop_at = [&](char byte) {
    const size_t at = std::string_view(text_, row_start(rows)).find(byte);
    if (at != std::string_view::npos)
      keep_while([&](std::string_view row) { return row.end() <= text_ + at; });
  };
  if (dialect_.quotes == false) stop_at('"');
  if (dialect_.backslash) stop_at('\\');
  if (scan_.dressed) {
    keep_while([&](std::string_view row) { return !row.starts_with(kByteOrderMark); });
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

size_t ColumnParser::parse_columns(size_t rows) {
  uint64_t* out = block_->cells.data();
  for (size_t i = 0; i < columns_.size(); ++i) {
    out += columns_[i].optional() * kCellRows;
    if (layout_.cell_of[i] != CsvLayout::kAbsent) rows = parse_column(i, rows, out);
    out += columns_[i].value->kind == Kind::String ? 2 * kCellRows : kCellRows;
  }
  return rows;
}

// Moves the bounds inside any quotes, padding and carriage return.
CellRun ColumnParser::undress(CellRun cells, size_t rows) {
  for (size_t row = 0; row < rows; ++row) {
    std::string_view text = text_at(cells, row);
    const bool quoted = *text.data() == '"';
    text.remove_suffix(quoted + text.ends_with('\r'));
    text.remove_prefix(quoted);
    if (layout_.padded && !quoted) text = trim(text);
    inner_bounds_[2 * row] = text.data() - cells.text - 1;
    inner_bounds_[2 * row + 1] = text.data() - cells.text + text.size();
  }
  return {cells.text, inner_bounds_, 2};
}

size_t ColumnParser::parse_column(size_t column, size_t rows, uint64_t* out) {
  CellRun cells{text_, offsets_.data() + layout_.cell_of[column], layout_.width};
  if (scan_.dressed || layout_.padded) cells = undress(cells, rows);
  if (columns_[column].optional()) std::fill_n(out - kCellRows, rows, 1);
  const Kind kind = columns_[column].value->kind;
  if (kind == Kind::String) return parse_text(column, cells, rows, out);
  const auto with = [&](auto parser) { return parse_scalars(column, cells, rows, out, parser); };
  if (is_integer(kind)) return with(plain::Integers(kind));
  if (kind == Kind::F64) return with(plain::Floats(conventions_[column].decimal));
  if (kind == Kind::Timestamp && !conventions_[column].zone) return with(plain::Timestamps());
  if (kind == Kind::Date) return with(plain::Dates());
  if (kind == Kind::Decimal)
    return with(plain::Decimals(*columns_[column].value, conventions_[column].decimal));
  return with(plain::Words(kind));
}

size_t ColumnParser::parse_text(size_t column, CellRun cells, size_t rows, uint64_t* out) {
  const auto store = [&](size_t row, std::string_view text) {
    out[row] = reinterpret_cast<uintptr_t>(text.data());
    out[row + kCellRows] = text.size();
  };
  for (size_t row = 0; row < rows; ++row) store(row, text_at(cells, row));
  for (size_t row = 0; scan_.escapes && row < rows; ++row)
    store(row, unescape(text_at(cells, row)));
  const bool none_is_escaped = dialect_.backslash && dialect_.quotes == false;
  for (size_t row = 0; columns_[column].optional() && !none_is_escaped && row < rows; ++row) {
    const Cell cell = cell_at(cells, row);
    if (layout_.quotes_all && cell.text.empty()) return row;
    if (cell.text.size() <= 4 && is_none(columns_[column], cell)) (out - kCellRows)[row] = 0;
  }
  return rows;
}

// Four at a time where it can; else singly, for a stretch that grows while that keeps failing.
template <class Parser>
size_t ColumnParser::parse_scalars(size_t column, CellRun cells, size_t rows, uint64_t* out,
                                   Parser parser) {
  for (size_t row = 0, stretch = 1; row < rows;) {
    for (const size_t end = std::min(rows, row + stretch); row < end; ++row) {
      if (!parser(text_at(cells, row), out[row]) &&
          !parse_unusual(column, cell_at(cells, row), out + row)) [[unlikely]]
        return row;
    }
    const size_t reached = parser.read_run(cells, row, rows, out);
    stretch = reached > row ? 4 : 4 * stretch;
    row = reached;
  }
  return rows;
}

[[gnu::noinline]] bool ColumnParser::parse_unusual(size_t column, Cell cell, uint64_t* out) {
  if (columns_[column].optional() && is_none(columns_[column], cell)) {
    *(out - kCellRows) = 0;
    return true;
  }
  // A value that teaches a convention goes to the general parser, which takes rows in order.
  Conventions learned = conventions_[column];
  return cell.text.find('"') == cell.text.npos &&
         read_word(*columns_[column].value, cell.text, learned, *out) == Fit::Yes &&
         learned == conventions_[column];
}

std::string_view ColumnParser::unescape(std::string_view text) {
  if (text.find('"') == text.npos) return text;
  std::string& unescaped = block_->unescaped;
  const size_t start = unescaped.size();
  for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) unescaped += text[i];
  return std::string_view(unescaped).substr(start);
}

}  // namespace hf::io
