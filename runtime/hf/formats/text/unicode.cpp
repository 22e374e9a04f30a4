#include "hf/formats/text/unicode.h"

#include <algorithm>

#include "hf/values/text.h"

namespace hf::io {
namespace {

struct CharacterRange {
  char32_t first, last;
};

template <size_t N>
bool in_ranges(char32_t c, const CharacterRange (&ranges)[N]) {
  return std::any_of(ranges, ranges + N, [&](auto r) { return c >= r.first && c <= r.last; });
}

}  // namespace

bool is_ascii(std::string_view text) {
  uint8_t any = 0;
  for (const uint8_t byte : text) any |= byte;
  return any < 0x80;
}

char32_t take_character(std::string_view& text) {
  if (text::valid_utf8_prefix(text.substr(0, 4)) > 0) return text::take_char(text);
  text.remove_prefix(1);
  return kNotUtf8;
}

void append_character(std::string& out, char32_t character) {
  char bytes[text::kMaxScalar];
  out.append(bytes, text::write_utf8(bytes, character) - bytes);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreak = "\u00a0";
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && (blank(text.front()) || text.starts_with(kNoBreak))) {
    text.remove_prefix(blank(text.front()) ? 1 : kNoBreak.size());
  }
  while (!text.empty() && (blank(text.back()) || text.ends_with(kNoBreak))) {
    text.remove_suffix(blank(text.back()) ? 1 : kNoBreak.size());
  }
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string fold_name(std::string_view name) {
  static constexpr char kUnaccented[] =  // From U+00C0.
      "aaaaaaaceeeeiiiidnooooo ouuuuytsaaaaaaaceeeeiiiidnooooo ouuuuyty";
  std::string folded;
  while (!name.empty()) {
    const uint8_t lead = name[0];
    char32_t c = take_character(name);
    if (c == kNotUtf8) c = lead;                  // A header is matched before it is decoded.
    if (c >= 0xff01 && c <= 0xff5e) c -= 0xfee0;  // Full-width forms of ASCII.
    if (c >= 0xc0 && c <= 0xff) c = kUnaccented[c - 0xc0];
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    const bool foreign = c > 0xff && c != 0xfeff && (c < 0x300 || c > 0x36f);
    if (foreign || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) append_character(folded, c);
  }
  return folded;
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const uint8_t lead = text[0];
    const char32_t c = take_character(text);
    if (c == '\n' || c == '\t' || c == '\r') {
      out += c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r";
    } else if (c < 0x20 || (c >= 0x7f && c < 0xa0) || c == kNotUtf8) {
      const uint8_t byte = c == kNotUtf8 ? lead : c;
      out += {'\\', 'x', "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    } else {
      append_character(out, c);
    }
  }
  return out;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kShown = 80;
  std::string_view rest = text;
  for (size_t i = 0; i < kShown && !rest.empty(); ++i) take_character(rest);
  text.remove_suffix(rest.size());
  return std::string("\"").append(printable(text)).append(rest.empty() ? "\"" : "\"...");
}

size_t display_width(std::string_view text) {
  static constexpr CharacterRange kNone[] = {{0x300, 0x36f}, {0x200b, 0x200f}, {0xfe00, 0xfe0f}};
  static constexpr CharacterRange kWide[] = {
      {0x1100, 0x115f}, {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},   {0xf900, 0xfaff},  {0xfe30, 0xfe6f},
      {0xff00, 0xff60}, {0xffe0, 0xffe6}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};
  size_t width = 0;
  while (!text.empty()) {
    const char32_t c = take_character(text);
    width += c < 0x300 ? 1 : in_ranges(c, kNone) ? 0 : in_ranges(c, kWide) ? 2 : 1;
  }
  return width;
}

}  // namespace hf::io
