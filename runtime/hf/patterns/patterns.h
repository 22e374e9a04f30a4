// Regular expressions. RE2 matches them in linear time; it is in libhf_patterns.so, so that only
// the programs that use one need it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hf/values/error.h"
#include "hf/values/option.h"
#include "hf/values/string.h"
#include "hf/values/vec.h"

namespace hf {

class Pattern {
 public:
  virtual ~Pattern() = default;

  // Why it is no pattern, or "".
  virtual std::string error() const = 0;
  virtual std::string error_in_replacement(std::string_view with) const = 0;
  // Unless `groups` is null, it gets the first match and then each of its groups.
  virtual bool find(std::string_view text, std::vector<std::string_view>* groups) const = 0;
  virtual std::string replace_all(std::string_view text, std::string_view with) const = 0;
};

struct PatternLibrary {
  static constexpr size_t kStamp = 1;

  size_t stamp;
  Pattern* (*compile)(std::string_view source);  // The caller deletes it.
};

// What is wrong with a pattern, or with a replacement for it; or "". Throws hf::Error if the
// library is missing.
std::string fault_in_pattern(std::string_view pattern, std::string_view replacement = {});

bool is_match(const String& text, const String& pattern, Site site);
// A group that took no part is "".
Option<Vec<String>> captures(const String& text, const String& pattern, Site site);
String replace_all(const String& text, const String& pattern, const String& with, Site site);

}  // namespace hf
