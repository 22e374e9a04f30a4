// Numbers as text and back.
#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "hf/values/text.h"

namespace hf::text {
namespace {

// std::from_chars takes no plus sign.
std::string_view without_plus(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text;
}

template <class Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  text = without_plus(text);
  Integer value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace

char* write_float(char* out, f64 value) {
  if (std::isnan(value)) return std::copy_n("NaN", 3, out);
  value = canonical(value);
  const f64 size = std::fabs(value);
  if (size == 0 || (size >= 1e-5 && size < 1e16) || std::isinf(size)) {
    return std::to_chars(out, out + kMaxScalar, value, std::chars_format::fixed).ptr;
  }
  char* end = std::to_chars(out, out + kMaxScalar, value, std::chars_format::scientific).ptr;
  // "e+21" and "e-07" become "e21" and "e-7".
  char* sign = std::find(out, end, 'e') + 1;
  char* digits = sign + (sign[1] == '0' ? 2 : 1);
  char* to = *sign == '-' ? sign + 1 : sign;
  while (digits != end) *to++ = *digits++;
  return to;
}

std::string of_float(f64 value) {
  char buffer[kMaxScalar];
  return {buffer, write_float(buffer, value)};
}

std::string fixed(f64 value, i64 digits) {
  if (!std::isfinite(value)) return of_float(value);
  constexpr int kMaxWholeDigits = 312;  // With the sign and the point.
  const int precision = static_cast<int>(std::clamp<i64>(digits, 0, kMaxWidth));
  std::string text(kMaxWholeDigits + precision, '\0');
  const char* end = std::to_chars(text.data(), text.data() + text.size(), canonical(value),
                                  std::chars_format::fixed, precision)
                        .ptr;
  text.resize(end - text.data());
  return text;
}

std::string significant(f64 value, i64 digits) {
  char text[32];
  const int precision = static_cast<int>(std::clamp<i64>(digits, 1, 17));
  return {text, std::to_chars(text, std::end(text), canonical(value), std::chars_format::general,
                              precision)
                    .ptr};
}

std::optional<bool> parse_bool(std::string_view text) {
  if (text != "true" && text != "false") return std::nullopt;
  return text == "true";
}

std::optional<i64> parse_signed(std::string_view text) { return parse_integer<i64>(text); }
std::optional<u64> parse_unsigned(std::string_view text) { return parse_integer<u64>(text); }

std::optional<f64> parse_float(std::string_view text) {
  text = without_plus(text);
  if (text.ends_with(')')) return std::nullopt;  // C's "nan(123)".
  f64 value = 0;
  const char* end = text.data() + text.size();
  // A number that no f64 can hold gives zero or an infinity.
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  return canonical(value);
}

i64 stable_hash(std::string_view encoded) {
  // FNV-1a, then MurmurHash3's finaliser so that the low bits are as good as the high ones.
  u64 hash = 0xcbf29ce484222325;
  for (const char byte : encoded) hash = (hash ^ static_cast<u8>(byte)) * 0x100000001b3;
  hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccd;
  hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53;
  return static_cast<i64>((hash ^ hash >> 33) >> 1);
}

}  // namespace hf::text
