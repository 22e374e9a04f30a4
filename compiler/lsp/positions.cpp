#include "compiler/lsp/positions.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>

#include "compiler/support/utf8.h"

namespace hfc::lsp {
namespace {

uint32_t utf16_length(std::u32string_view text) {
  const auto wide = std::ranges::count_if(text, [](char32_t point) { return point > 0xFFFF; });
  return static_cast<uint32_t>(text.size() + static_cast<size_t>(wide));
}

}  // namespace

Lines::Lines(std::string_view text) : lines_(1) {
  for (const char32_t point : decode_utf8(without_byte_order_mark(text))) {
    if (point == U'\n') {
      lines_.emplace_back();
    } else {
      lines_.back() += point;
    }
  }
}

Position Lines::after(SourceRange range, size_t count) const {
  size_t line = std::clamp<size_t>(range.line, 1, lines_.size()) - 1;
  size_t column = std::max(range.column, 1U) - 1 + count;
  for (; column > lines_[line].size() && line + 1 < lines_.size(); ++line) {
    column -= lines_[line].size() + 1;
  }
  return {static_cast<uint32_t>(line),
          utf16_length(std::u32string_view(lines_[line]).substr(0, column))};
}

Position Lines::end() const {
  return {static_cast<uint32_t>(lines_.size() - 1), utf16_length(lines_.back())};
}

SourceRange Lines::place(Position position, FileId file) const {
  const size_t line = std::min<size_t>(position.line, lines_.size() - 1);
  uint32_t column = 0;
  for (uint32_t units = 0; column < lines_[line].size() && units < position.character; ++column) {
    units += lines_[line][column] > 0xFFFF ? 2 : 1;
  }
  return {file, static_cast<uint32_t>(line + 1), column + 1, 0};
}

std::pair<std::string, std::string> Lines::around(SourceRange place) const {
  const std::u32string_view line = lines_.at(place.line - 1);
  return {encode_utf8(line.substr(0, place.column - 1)),
          encode_utf8(line.substr(place.column - 1))};
}

bool covers(SourceRange range, SourceRange place) {
  return range.file == place.file && range.line == place.line && range.column <= place.column &&
         place.column <= range.column + range.length;
}

std::string path_of_uri(std::string_view uri) {
  if (uri.starts_with("file://")) uri.remove_prefix(std::min(uri.find('/', 7), uri.size()));
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    const bool escaped = uri[i] == '%' && i + 2 < uri.size() && llvm::isHexDigit(uri[i + 1]) &&
                         llvm::isHexDigit(uri[i + 2]);
    path += escaped ? static_cast<char>(llvm::hexFromNibbles(uri[i + 1], uri[i + 2])) : uri[i];
    if (escaped) i += 2;
  }
  return path;
}

std::string uri_of_path(const std::string& path) {
  llvm::SmallString<256> absolute(path);
  if (llvm::sys::fs::make_absolute(absolute)) absolute = path;
  std::string uri = "file://";
  for (const char c : absolute) {
    const bool plain =
        llvm::isAlnum(c) || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

}  // namespace hfc::lsp
