// The text of a translation, in which each line has a place in the program.
#pragma once

#include <fmt/format.h>

#include "compiler/support/source.h"

namespace hfc::souffle {

struct Lines {
  std::string text;
  std::vector<SourceRange> origins;

  template <class... Args>
  void add(SourceRange origin, fmt::format_string<Args...> format, Args&&... args) {
    text.append(fmt::format(format, std::forward<Args>(args)...)) += '\n';
    origins.push_back(origin);
  }
  void add_blank() {
    if (!text.empty() && !text.ends_with("\n\n")) add(origins.back(), "");
  }
};

}  // namespace hfc::souffle
