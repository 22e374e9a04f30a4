// Unicode's full case mappings. The tables are our own, so that no locale can change a result.
#include <algorithm>

#include "hf/values/text.h"

namespace hf::text {
namespace {

// Every `stride`th character from `first` to `last` maps to itself plus `offset`.
struct CaseRun {
  char32_t first;
  char32_t last;
  u32 stride;
  i32 offset;
};

// One character that maps to several.
struct CaseExpansion {
  char32_t last;
  const char* text;
};

struct CharRange {
  char32_t first;
  char32_t last;
};

#include "hf/values/case_tables.inc"

// The first entry that ends at or after `code`, if any.
template <class Entry, size_t size>
const Entry* entry_for(const Entry (&table)[size], char32_t code) {
  const Entry* found = std::partition_point(table, table + size,
                                            [&](const Entry& entry) { return entry.last < code; });
  return found == table + size ? nullptr : found;
}

void append_mapped(std::string& out, char32_t code, const auto& runs, const auto& expansions) {
  if (const CaseExpansion* many = entry_for(expansions, code); many && many->last == code) {
    out += many->text;
    return;
  }
  const CaseRun* run = entry_for(runs, code);
  if (run && code >= run->first && (code - run->first) % run->stride == 0) code += run->offset;
  out += of_char(code);
}

bool is_among(const auto& ranges, char32_t code) {
  const CharRange* range = entry_for(ranges, code);
  return range && code >= range->first;
}

// Whether a cased letter comes next, looking past accents, apostrophes and the like.
bool word_goes_on(std::string_view rest) {
  while (!rest.empty()) {
    const char32_t code = take_char(rest);
    if (!is_among(kCaseIgnorable, code)) return is_among(kCased, code);
  }
  return false;
}

// Likewise, backwards.
bool word_has_begun(std::string_view before) {
  for (size_t start = before.size(); start-- > 0;) {
    std::string_view rest = before.substr(start);
    if (count_chars(rest.substr(0, 1)) == 0) continue;
    const char32_t code = take_char(rest);
    if (!is_among(kCaseIgnorable, code)) return is_among(kCased, code);
  }
  return false;
}

}  // namespace

std::string to_lowercase(std::string_view text) {
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t at = text.size() - rest.size();
    const char32_t code = take_char(rest);
    if (code < 0x80) {
      result += static_cast<char>(code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code);
    } else if (code == U'Σ' && word_has_begun(text.substr(0, at)) && !word_goes_on(rest)) {
      result += "ς";
    } else {
      append_mapped(result, code, kLowerRuns, kLowerExpansions);
    }
  }
  return result;
}

std::string to_uppercase(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const char32_t code = take_char(text);
    if (code < 0x80) {
      result += static_cast<char>(code >= 'a' && code <= 'z' ? code - 'a' + 'A' : code);
    } else {
      append_mapped(result, code, kUpperRuns, kUpperExpansions);
    }
  }
  return result;
}

}  // namespace hf::text
