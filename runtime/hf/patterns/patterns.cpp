#include "hf/patterns/patterns.h"

#include <map>
#include <memory>

#include "hf/system/library.h"

namespace hf {
namespace {

constexpr host::Library kPatternLibrary{"libhf_patterns.so", "regular expressions"};

// It lasts until the thread's next call.
const Pattern& compiled_pattern(std::string_view source) {
  constexpr size_t kMostKept = 64;
  thread_local std::map<std::string, std::unique_ptr<Pattern>, std::less<>> kept;
  if (const auto known = kept.find(source); known != kept.end()) return *known->second;
  static const auto& library =
      host::load_entry<PatternLibrary>(kPatternLibrary, "hf_pattern_library");
  if (kept.size() == kMostKept) kept.clear();
  return *kept.emplace(source, library.compile(source)).first->second;
}

std::string fault_in(const Pattern& pattern, std::string_view replacement) {
  if (const std::string error = pattern.error(); !error.empty()) return "bad pattern: " + error;
  const std::string error = replacement.empty() ? "" : pattern.error_in_replacement(replacement);
  return error.empty() ? "" : "bad replacement: " + error;
}

const Pattern& valid_pattern(const String& source, Site site, std::string_view replacement = {}) {
  const Pattern& pattern = compiled_pattern(source);
  if (const std::string fault = fault_in(pattern, replacement); !fault.empty()) fail(site, fault);
  return pattern;
}

}  // namespace

std::string fault_in_pattern(std::string_view pattern, std::string_view replacement) {
  return fault_in(compiled_pattern(pattern), replacement);
}

bool is_match(const String& text, const String& pattern, Site site) {
  return valid_pattern(pattern, site).find(text, nullptr);
}

Option<Vec<String>> captures(const String& text, const String& pattern, Site site) {
  std::vector<std::string_view> groups;
  if (!valid_pattern(pattern, site).find(text, &groups)) return {};
  Vec<String> texts;
  for (const std::string_view group : groups) texts.push(group);
  return some(std::move(texts));
}

String replace_all(const String& text, const String& pattern, const String& with, Site site) {
  return valid_pattern(pattern, site, with).replace_all(text, with);
}

}  // namespace hf
