// The builtins that take or give a String.
#pragma once

#include "hf/values/arithmetic.h"
#include "hf/values/string.h"
#include "hf/values/vec.h"

namespace hf {

// Appends in place if `first` is moved in.
template <class... Strings>
String concat(String first, const Strings&... rest) {
  (first.append(rest.view()), ...);
  return first;
}

inline bool starts_with(const String& text, const String& part) {
  return text.view().starts_with(part.view());
}
inline bool ends_with(const String& text, const String& part) {
  return text.view().ends_with(part.view());
}
bool contains(const String& text, const String& part);
// SQL's LIKE: in the pattern, % stands for any text and _ for any one character.
bool like(const String& text, const String& pattern);

Vec<String> split(const String& text, const String& separator);
Vec<String> split_whitespace(const String& text);
Vec<String> split_ascii_whitespace(const String& text);
Vec<char32_t> chars(const String& text);
String trim(const String& text);
String replace(const String& text, const String& from, const String& to);
String to_lowercase(const String& text);
String to_uppercase(const String& text);
bool is_lowercase(char32_t code);
bool is_uppercase(char32_t code);
bool is_alphabetic(char32_t code);
bool is_numeric(char32_t code);
String join(const Vec<String>& pieces, const String& separator = {});
String join(const Vec<char32_t>& pieces, const String& separator = {});
String pad(const String& text, i64 width, char32_t fill, char32_t align, Site site);
String fixed(f64 value, i64 digits, Site site);
String to_precision(f64 value, i64 digits);

// Of the scalars. Any other value's text is its JSON: see hf/io/json_of.h.
String to_string(bool value);
String to_string(char32_t value);
String to_string(i64 value);
String to_string(u64 value);
String to_string(f64 value);
String to_string(Timestamp value);
String to_string(Duration value);
template <Integer T>
String to_string(T value) {
  return to_string(static_cast<i64>(value));
}

// Defined for every scalar.
template <class T>
Option<T> parse(const String& text);

i64 stable_hash_of(const Bytes& encoded);
template <class T>
i64 stable_hash(const T& value) {
  Bytes encoded;
  hf::encode(encoded, value);
  return stable_hash_of(encoded);
}

}  // namespace hf
