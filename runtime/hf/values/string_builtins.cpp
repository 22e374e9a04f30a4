#include "hf/values/string_builtins.h"

#include <charconv>

#include "hf/values/text.h"

namespace hf {
namespace {

Vec<String> strings_of(const std::vector<std::string_view>& pieces) {
  Vec<String> strings;
  strings.reserve(pieces.size());
  for (const std::string_view piece : pieces) strings.push(piece);
  return strings;
}

template <class T>
String written(char* (*write)(char*, T), T value) {
  char buffer[text::kMaxScalar];
  return std::string_view(buffer, write(buffer, value));
}

template <class T>
char* write_decimal(char* out, T value) {
  return std::to_chars(out, out + text::kMaxScalar, value).ptr;
}

i64 checked_width(i64 width, Site site) {
  if (width >= 0 && width <= text::kMaxWidth) return width;
  fail(site, "a width or precision must be from 0 to " + std::to_string(text::kMaxWidth));
}

template <class T, class Parsed>
Option<T> if_it_fits(const std::optional<Parsed>& parsed) {
  if (!parsed) return {};
  const auto narrowed = static_cast<Units<T>>(*parsed);
  return hf::equal(static_cast<Parsed>(narrowed), *parsed) ? Option<T>(T{narrowed}) : Option<T>();
}

}  // namespace

bool contains(const String& text, const String& part) {
  return text.view().find(part.view()) != std::string_view::npos;
}

// Each % takes as little as it can, and only the latest ever has to take more.
bool like(const String& text, const String& pattern) {
  std::string_view rest = text, wanted = pattern;
  std::string_view rest_at_wildcard, wanted_after_wildcard;
  for (;;) {
    if (wanted.starts_with('%')) {
      wanted.remove_prefix(1);
      if (wanted.empty()) return true;
      wanted_after_wildcard = wanted;
      rest_at_wildcard = rest;
    } else if (rest.empty()) {
      return wanted.empty();
    } else if (wanted.starts_with('_')) {
      text::take_char(rest);
      wanted.remove_prefix(1);
    } else if (wanted.starts_with(rest.front())) {
      rest.remove_prefix(1);
      wanted.remove_prefix(1);
    } else if (wanted_after_wildcard.empty()) {
      return false;
    } else {
      wanted = wanted_after_wildcard;
      text::take_char(rest_at_wildcard);
      const size_t start = wanted.front() == '_' ? 0 : rest_at_wildcard.find(wanted.front());
      if (start == std::string_view::npos) return false;
      rest = rest_at_wildcard = rest_at_wildcard.substr(start);
    }
  }
}

Vec<String> split(const String& text, const String& separator) {
  return strings_of(text::split(text, separator));
}

Vec<String> split_whitespace(const String& text) {
  return strings_of(text::split_whitespace(text));
}

Vec<String> split_ascii_whitespace(const String& text) {
  // As in Rust, and unlike in C, a vertical tab is not among them.
  const auto is_space = [](char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r';
  };
  const std::string_view all = text;
  Vec<String> words;
  for (size_t start = 0, end = 0; start < all.size(); start = ++end) {
    while (end < all.size() && !is_space(all[end])) ++end;
    if (end > start) words.push(all.substr(start, end - start));
  }
  return words;
}

Vec<char32_t> chars(const String& text) {
  Vec<char32_t> all;
  all.reserve(text.size());
  for (std::string_view rest = text; !rest.empty();) all.push(text::take_char(rest));
  return all;
}

String trim(const String& text) {
  const std::string_view kept = text::trim(text);
  return kept.size() == text.size() ? text : String(kept);
}

String replace(const String& text, const String& from, const String& to) {
  return text::replace(text, from, to);
}

String join(const Vec<String>& pieces, const String& separator) {
  String all;
  for (const String& piece : pieces) {
    if (&piece != pieces.begin()) all.append(separator);
    all.append(piece);
  }
  return all;
}

String join(const Vec<char32_t>& pieces, const String& separator) {
  String all;
  for (const char32_t& piece : pieces) {
    if (&piece != pieces.begin()) all.append(separator);
    all.append(to_string(piece));
  }
  return all;
}

String pad(const String& text, i64 width, char32_t fill, char32_t align, Site site) {
  return text::pad(text, checked_width(width, site), fill, align);
}

String to_precision(f64 value, i64 digits) { return text::significant(value, digits); }

String fixed(f64 value, i64 digits, Site site) {
  return text::fixed(value, checked_width(digits, site));
}

String to_string(bool value) { return value ? "true" : "false"; }
String to_string(char32_t value) { return written(text::write_utf8, value); }
String to_string(i64 value) { return written(write_decimal<i64>, value); }
String to_string(u64 value) { return written(write_decimal<u64>, value); }
String to_string(f64 value) { return written(text::write_float, value); }
String to_string(Timestamp value) { return written(text::write_timestamp, value.nanos); }
String to_string(Duration value) { return written(text::write_duration, value.nanos); }

template <class T>
Option<T> parse(const String& text) {
  if constexpr (std::is_same_v<T, String>) {
    return Option<T>(text);
  } else if constexpr (std::is_same_v<T, bool>) {
    return if_it_fits<T>(text::parse_bool(text));
  } else if constexpr (std::is_same_v<T, char32_t>) {
    return if_it_fits<T>(text::parse_char(text));
  } else if constexpr (std::is_same_v<T, f64>) {
    return if_it_fits<T>(text::parse_float(text));
  } else if constexpr (std::is_same_v<T, Timestamp>) {
    return if_it_fits<T>(text::parse_timestamp(text));
  } else if constexpr (std::is_same_v<T, Duration>) {
    return if_it_fits<T>(text::parse_duration(text));
  } else if constexpr (std::is_signed_v<T>) {
    return if_it_fits<T>(text::parse_signed(text));
  } else {
    return if_it_fits<T>(text::parse_unsigned(text));
  }
}

template Option<String> parse(const String&);
template Option<bool> parse(const String&);
template Option<char32_t> parse(const String&);
template Option<f64> parse(const String&);
template Option<Timestamp> parse(const String&);
template Option<Duration> parse(const String&);
template Option<i8> parse(const String&);
template Option<i16> parse(const String&);
template Option<i32> parse(const String&);
template Option<i64> parse(const String&);
template Option<u8> parse(const String&);
template Option<u16> parse(const String&);
template Option<u32> parse(const String&);
template Option<u64> parse(const String&);

i64 stable_hash_of(const Bytes& encoded) { return text::stable_hash(encoded.view()); }

}  // namespace hf
