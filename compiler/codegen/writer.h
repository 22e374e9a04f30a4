// Builds indented C++, a line at a time.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

namespace hfc {

class Writer {
 public:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    lines(fmt::format(format, std::forward<Args>(args)...));
  }
  // Writes "HEAD {" and indents what follows, until close().
  template <class... Args>
  void open(fmt::format_string<Args...> format, Args&&... args) {
    const std::string head = fmt::format(format, std::forward<Args>(args)...);
    lines(head.empty() ? "{" : head + " {");
    ++depth_;
  }
  void close(std::string_view tail = "") {
    --depth_;
    lines("}" + std::string(tail));
  }
  // Closes a block and opens the next: "} else {".
  void reopen(std::string_view head) {
    --depth_;
    open("}} {}", head);
  }
  void blank() { text_ += '\n'; }
  // Appends text of any number of lines at the current depth.
  void lines(std::string_view text) {
    while (!text.empty()) {
      const std::string_view first = text.substr(0, text.find('\n'));
      if (!first.empty()) text_.append(2 * depth_, ' ').append(first);
      text_ += '\n';
      text.remove_prefix(std::min(text.size(), first.size() + 1));
    }
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  size_t depth_ = 0;
};

}  // namespace hfc
