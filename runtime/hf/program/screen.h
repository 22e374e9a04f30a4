// The size of the terminal, and text that is cut to it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hf::host {

struct Screen {
  size_t lines = SIZE_MAX, columns = SIZE_MAX;

  // Without a limit, if it is no terminal.
  static Screen of_stdout();
  bool is_terminal() const { return lines != SIZE_MAX; }
  // As many lines as leave one for the cursor. Those that are too long end with an ellipsis.
  std::string cut(std::string_view text) const;
};

// The line under a table of which some rows are not shown, or "".
std::string more_rows(size_t count);

}  // namespace hf::host
