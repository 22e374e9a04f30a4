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

size_t line_holding(const std::vector<size_t>& starts, size_t offset) {
  return static_cast<size_t>(std::ranges::upper_bound(starts, offset) - starts.begin()) - 1;
}

}  // namespace

Lines::Lines(std::string_view text) : text_(decode_utf8(without_byte_order_mark(text))) {
  for (size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == U'\n') compiler_lines_.push_back(at + 1);
    if (text_[at] == U'\n' || (text_[at] == U'\r' && text_[at + 1] != U'\n'))
      protocol_lines_.push_back(at + 1);
  }
}

size_t Lines::offset_of(SourceRange place) const {
  const size_t line = std::clamp<size_t>(place.line, 1, compiler_lines_.size()) - 1;
  return std::min(compiler_lines_[line] + std::max(place.column, 1U) - 1, text_.size());
}

std::u32string_view Lines::protocol_line(size_t line) const {
  const std::u32string_view rest = std::u32string_view(text_).substr(protocol_lines_[line]);
  return rest.substr(0, rest.find_first_of(U"\r\n"));
}

Position Lines::position_at(size_t offset) const {
  const size_t line = line_holding(protocol_lines_, offset);
  return {static_cast<uint32_t>(line),
          utf16_length(protocol_line(line).substr(0, offset - protocol_lines_[line]))};
}

Position Lines::after(SourceRange range, size_t count) const {
  return position_at(offset_of(range) + count);
}

Position Lines::end() const { return position_at(text_.size()); }

SourceRange Lines::place(Position position, FileId file) const {
  const size_t shown = std::min<size_t>(position.line, protocol_lines_.size() - 1);
  size_t offset = protocol_lines_[shown], units = 0;
  for (const char32_t point : protocol_line(shown)) {
    if (units >= position.character) break;
    units += point > 0xFFFF ? 2 : 1;
    ++offset;
  }
  const size_t line = line_holding(compiler_lines_, offset);
  return {file, static_cast<uint32_t>(line + 1),
          static_cast<uint32_t>(offset - compiler_lines_[line] + 1), 0};
}

std::pair<std::string, std::string> Lines::around(SourceRange place) const {
  const size_t offset = offset_of(place), shown = line_holding(protocol_lines_, offset);
  const std::u32string_view line = protocol_line(shown);
  const size_t column = std::min(offset - protocol_lines_[shown], line.size());
  return {encode_utf8(line.substr(0, column)), encode_utf8(line.substr(column))};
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
