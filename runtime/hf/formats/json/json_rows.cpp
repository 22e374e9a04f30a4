#include "hf/formats/json/json_rows.h"

#include "hf/formats/columns.h"
#include "hf/formats/json/json_parser.h"
#include "hf/formats/json/json_style.h"
#include "hf/io/cells.h"

namespace hf::io {

JsonRows::JsonRows(const Shape& shape, const Conventions& conventions, size_t row_limit)
    : shape_(shape),
      conventions_(conventions),
      row_limit_(row_limit),
      layout_(cell_layout(columns_of(shape))) {
  if (!layout_.empty() && !has_any_json_style(shape)) plain_.emplace(shape, conventions);
}

size_t JsonRows::parse(std::string_view text, ParsedRows& rows) {
  rows.items.clear();
  rows.bytes = rows.lines = 0;
  rows.unescaped.clear();
  rows.cells.resize(count_slots(layout_) * kCellRows);
  encoded_rows_.clear();

  bool declined = false;
  for (size_t end;
       rows.items.count < kCellRows && (end = text.find('\n', rows.bytes)) != text.npos;) {
    const std::string_view line = text.substr(rows.bytes, end - rows.bytes);
    const bool blank = line.empty() || line == "\r";
    declined = line.size() > row_limit_ || !(blank || add_item(line, rows));
    if (declined) break;
    rows.bytes = end + 1;
    ++rows.lines;
  }

  if (plain_) rows.items.cells = rows.cells.data();
  rows.unescaped.append(TextBuffer::kPadding, '\0');
  std::string_view encoded = rows.unescaped;
  for (const size_t row : encoded_rows_) decode_cells(layout_, encoded, &rows.cells[row]);
  return declined;
}

bool JsonRows::add_item(std::string_view line, ParsedRows& rows) {
  Block& items = rows.items;
  if (!plain_) {
    if (!encode(line, items.bytes)) return false;
    items.end_item();
    return true;
  }
  if (!plain_->read(line, &rows.cells[items.count])) {
    if (!encode(line, rows.unescaped)) return false;
    encoded_rows_.push_back(items.count);
  }
  ++items.count;
  return true;
}

bool JsonRows::encode(std::string_view line, std::string& out) const {
  const size_t size_before = out.size();
  Conventions learned = conventions_;
  bool valid = true;
  try {
    JsonParser parser(line, learned);
    valid = parser.rows(shape_, out) == 1;
    parser.finish();
  } catch (const JsonError&) {
    valid = false;  // The general parser reports it.
  }
  if (valid && learned == conventions_) return true;
  out.resize(size_before);
  return false;
}

}  // namespace hf::io
