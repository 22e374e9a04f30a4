#include "hf/program/watch.h"

#include <algorithm>
#include <utility>

#include "hf/formats/table.h"
#include "hf/program/screen.h"

namespace hf::host {

void Watch::Panel::add_rows(std::string_view encoded, size_t count) {
  arriving_.encoded += encoded;
  arriving_.count += count;
}

std::string Watch::Panel::table(size_t most_rows) const {
  const size_t count = std::min(shown_.count, most_rows);
  io::TextTable rows(columns_);
  io::ByteReader in(shown_.encoded);
  for (size_t row = 0; row < count; ++row) {
    for (const io::Column& column : columns_) {
      std::string cell;
      io::append_cell(cell, column, in);
      rows.add_cell(cell);
    }
  }
  std::string text;
  rows.render(text, count, /*with_headings=*/true);
  return text + more_rows(shown_.count - count);
}

void Watch::commit() {
  for (Panel& panel : panels_) {
    if (!std::exchange(panel.has_changed_, false)) continue;
    panel.shown_ = std::exchange(panel.arriving_, {});
    is_stale_ = true;
  }
}

std::string Watch::next_frame() {
  const Screen screen = Screen::of_stdout();
  // A title, two lines of headings, the count of the other rows, and the line of the cursor.
  constexpr size_t kOtherLines = 5;
  const size_t most_rows = std::max(screen.lines / panels_.size(), kOtherLines + 1) - kOtherLines;
  std::string frame;
  for (const Panel& panel : panels_) {
    if (panels_.size() > 1)
      frame.append(frame.empty() ? "" : "\n").append(panel.name_).append(":\n");
    frame += panel.table(most_rows);
  }
  frame = screen.cut(frame);
  is_stale_ = false;
  const size_t before = std::exchange(lines_drawn_, std::ranges::count(frame, '\n'));
  if (before == 0) return frame;
  return (screen.is_terminal() ? "\r\x1b[" + std::to_string(before) + "A\x1b[J" : "\n") + frame;
}

}  // namespace hf::host
