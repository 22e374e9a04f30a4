// Unicode's character classes and full case mappings, from libunistring. No locale is asked.
//
// This is a translation unit of its own, so that only the programs that call it link the library.
#include <unicase.h>
#include <unictype.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

#include "hf/values/string_builtins.h"
#include "hf/values/text.h"

namespace hf {
namespace text {
namespace {

// The letters from `first` to `last` are those that change in ASCII.
std::string map_case(std::string_view text, char first, char last, decltype(u8_tolower) mapping) {
  if (std::ranges::all_of(text, [](u8 byte) { return byte < 0x80; })) {
    std::string mapped(text);
    for (char& c : mapped) c = static_cast<char>(c >= first && c <= last ? c ^ 0x20 : c);
    return mapped;
  }
  size_t size = 0;
  const std::unique_ptr<u8, void (*)(void*)> mapped(
      mapping(reinterpret_cast<const u8*>(text.data()), text.size(), nullptr, nullptr, nullptr,
              &size),
      std::free);
  if (!mapped) throw std::bad_alloc();
  return {mapped.get(), mapped.get() + size};
}

}  // namespace

// By Unicode's rules a sigma is not final before an apostrophe or a point that a letter follows.
// The library knows that only of the point, so apostrophes go through it as points.
std::string to_lowercase(std::string_view text) {
  if (text.find("Σ") == text.npos) return map_case(text, 'A', 'Z', u8_tolower);
  std::string lower(text);
  std::ranges::replace(lower, '\'', '.');
  lower = map_case(lower, 'A', 'Z', u8_tolower);
  size_t at = 0;
  for (const char c : text) {
    if (c != '.' && c != '\'') continue;
    at = lower.find('.', at);
    lower[at++] = c;
  }
  return lower;
}

std::string to_uppercase(std::string_view text) { return map_case(text, 'a', 'z', u8_toupper); }

}  // namespace text

String to_lowercase(const String& text) { return text::to_lowercase(text); }
String to_uppercase(const String& text) { return text::to_uppercase(text); }

bool is_lowercase(char32_t code) { return uc_is_property_lowercase(code); }
bool is_uppercase(char32_t code) { return uc_is_property_uppercase(code); }
bool is_alphabetic(char32_t code) { return uc_is_property_alphabetic(code); }
bool is_numeric(char32_t code) {
  return uc_is_general_category_withtable(code, UC_CATEGORY_MASK_N);
}

}  // namespace hf
