// UTF-8, and the string builtins other than case mapping.
#include <algorithm>
#include <cstring>

#include "hf/values/text.h"

namespace hf::text {
namespace {

bool is_continuation(char byte) { return (static_cast<u8>(byte) & 0xc0) == 0x80; }

size_t sequence_length(u8 lead) { return lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4; }

// The length of the valid character that `bytes` starts with, or 0.
size_t valid_length(std::string_view bytes) {
  const u8 lead = bytes[0];
  if (lead < 0x80) return 1;
  const size_t length = sequence_length(lead);
  if (lead < 0xc2 || lead > 0xf4 || length > bytes.size()) return 0;
  if (!std::all_of(bytes.begin() + 1, bytes.begin() + length, is_continuation)) return 0;
  constexpr char32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  const char32_t code = take_char(bytes);
  return code >= kLeast[length] && is_char(code) ? length : 0;
}

// Removes and gives the leading characters that are, or are not, whitespace.
std::string_view take_run(std::string_view& text, bool whitespace) {
  const std::string_view all = text;
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    if (is_whitespace(take_char(rest)) != whitespace) break;
  }
  return all.substr(0, all.size() - text.size());
}

}  // namespace

char* write_utf8(char* out, char32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr u8 kLead[] = {0, 0xc0, 0xe0, 0xf0};
  *out++ = static_cast<char>(kLead[more] | code >> 6 * more);
  for (int left = more; left-- > 0;) *out++ = static_cast<char>(0x80 | (code >> 6 * left & 0x3f));
  return out;
}

std::string of_char(char32_t code) {
  char buffer[4];
  return {buffer, write_utf8(buffer, code)};
}

size_t valid_utf8_prefix(std::string_view bytes) {
  size_t at = 0;
  while (at < bytes.size()) {
    if (u64 word = 0; bytes.size() - at >= sizeof word) {
      std::memcpy(&word, bytes.data() + at, sizeof word);
      if ((word & 0x8080808080808080) == 0) {
        at += sizeof word;
        continue;
      }
    }
    const size_t length = valid_length(bytes.substr(at));
    if (length == 0) break;
    at += length;
  }
  return at;
}

char32_t take_char(std::string_view& text) {
  const u8 lead = text[0];
  const size_t length = std::min(sequence_length(lead), text.size());
  char32_t code = length == 1 ? lead : lead & 0x7f >> length;
  for (size_t at = 1; at < length; ++at) code = code << 6 | (text[at] & 0x3f);
  text.remove_prefix(length);
  return code;
}

size_t count_chars(std::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_continuation);
}

std::optional<char32_t> parse_char(std::string_view text) {
  if (text.empty() || valid_length(text) != text.size()) return std::nullopt;
  return take_char(text);
}

bool is_whitespace(char32_t code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r');
  return code == 0x85 || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
         code == 0x2028 || code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000;
}

std::string_view trim(std::string_view text) {
  take_run(text, true);
  while (!text.empty()) {
    size_t start = text.size() - 1;
    while (start > 0 && is_continuation(text[start])) --start;
    std::string_view last = text.substr(start);
    if (!is_whitespace(take_char(last))) break;
    text = text.substr(0, start);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  if (separator.empty()) {  // It matches at both ends and between all characters.
    pieces.push_back(text.substr(0, 0));
    while (!text.empty()) {
      const std::string_view all = text;
      take_char(text);
      pieces.push_back(all.substr(0, all.size() - text.size()));
    }
  } else {
    for (size_t at = text.find(separator); at != text.npos; at = text.find(separator)) {
      pieces.push_back(text.substr(0, at));
      text.remove_prefix(at + separator.size());
    }
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> split_whitespace(std::string_view text) {
  std::vector<std::string_view> words;
  for (take_run(text, true); !text.empty(); take_run(text, true)) {
    words.push_back(take_run(text, false));
  }
  return words;
}

std::string replace(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  std::string_view between;
  for (const std::string_view piece : split(text, from)) {
    result.append(between).append(piece);
    between = to;
  }
  return result;
}

std::string pad(std::string_view text, i64 width, char32_t fill, char32_t align) {
  const i64 missing = std::clamp<i64>(width, 0, kMaxWidth) - static_cast<i64>(count_chars(text));
  std::string result;
  if (align == '0') {
    fill = '0';
    if (text.starts_with('-') || text.starts_with('+'))
      result += static_cast<char>(take_char(text));
  }
  const std::string filler = of_char(fill);
  const i64 before = align == '<' ? 0 : align == '^' ? missing / 2 : missing;
  for (i64 count = 0; count < before; ++count) result += filler;
  result += text;
  for (i64 count = before; count < missing; ++count) result += filler;
  return result;
}

}  // namespace hf::text
