#include "hf/program/screen.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "hf/formats/text/unicode.h"

namespace hf::host {

Screen Screen::of_stdout() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return {};
  return size.ws_row == 0 || size.ws_col == 0 ? Screen{24, 80} : Screen{size.ws_row, size.ws_col};
}

std::string Screen::cut(std::string_view text) const {
  std::string shown;
  for (size_t count = 1; count < lines && !text.empty(); ++count) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (io::display_width(line) <= columns) {
      shown.append(line) += '\n';
      continue;
    }
    for (size_t width = 0;;) {
      const std::string_view before = line;
      io::take_character(line);
      const std::string_view character = before.substr(0, before.size() - line.size());
      if ((width += io::display_width(character)) >= columns) break;
      shown += character;
    }
    shown += "…\n";
  }
  return shown;
}

std::string more_rows(size_t count) {
  if (count == 0) return "";
  return "… " + std::to_string(count) + (count == 1 ? " more row\n" : " more rows\n");
}

}  // namespace hf::host
