// Scalars as text and back, the calendar, and the string builtins. Nothing here is a template:
// compiled programs, the interpreter and the readers and writers all share it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hf/values/scalars.h"

namespace hf::text {

// ---- Writing. Each write_x needs room for kMaxScalar bytes, and gives the end of what it wrote.

inline constexpr size_t kMaxScalar = 32;

// The fewest digits that read back: "30", "0.25", "1e21", "NaN", "-inf".
char* write_float(char* out, f64 value);
// RFC 3339 in UTC, with no trailing zeros: "2019-05-01T09:30:00.25Z".
char* write_timestamp(char* out, i64 nanos);
// In the largest unit that divides it: "90s", "0s".
char* write_duration(char* out, i64 nanos);
char* write_utf8(char* out, char32_t code);

std::string of_float(f64 value);
std::string of_timestamp(i64 nanos);
std::string of_duration(i64 nanos);
std::string of_char(char32_t code);

// The most digits that fixed(), and the greatest width that pad(), may be asked for.
inline constexpr i64 kMaxWidth = 65535;
// With that many digits after the point.
std::string fixed(f64 value, i64 digits);
// As C's %.*g, with from 1 to 17 digits.
std::string significant(f64 value, i64 digits);

// ---- Parsing. All of the text must be the value, with no space around it.

std::optional<bool> parse_bool(std::string_view text);
std::optional<char32_t> parse_char(std::string_view text);
std::optional<i64> parse_signed(std::string_view text);
std::optional<u64> parse_unsigned(std::string_view text);
std::optional<f64> parse_float(std::string_view text);
// YYYY-MM-DD, then optionally 'T' or a space and hh:mm[:ss[.fraction]][Z | ±hh[[:]mm]].
std::optional<i64> parse_timestamp(std::string_view text);
// An optional sign and one or more amounts with units (ns us ms s m h d): "90s", "1h30m", "1.5s".
std::optional<i64> parse_duration(std::string_view text);

// ---- The Gregorian calendar, in UTC.

struct Civil {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanos = 0;
  int weekday = 4;  // Monday is 1. from_civil() ignores it.
};

Civil to_civil(i64 nanos);
// None if there is no such moment, or a Timestamp cannot hold it (years 1677 to 2262 fit).
std::optional<i64> from_civil(const Civil& time, i64 seconds_east_of_utc = 0);

// ---- UTF-8.

constexpr bool is_char(u64 code) { return code < 0xd800 || (code > 0xdfff && code <= 0x10ffff); }
// How many leading bytes are whole, valid characters.
size_t valid_utf8_prefix(std::string_view bytes);
inline bool is_utf8(std::string_view bytes) { return valid_utf8_prefix(bytes) == bytes.size(); }
// Removes the first character of valid, non-empty text.
char32_t take_char(std::string_view& text);
size_t count_chars(std::string_view text);

// ---- The string builtins, which do as Rust's do. Views point into the argument.

bool is_whitespace(char32_t code);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::vector<std::string_view> split_whitespace(std::string_view text);
std::string replace(std::string_view text, std::string_view from, std::string_view to);
std::string to_lowercase(std::string_view text);
std::string to_uppercase(std::string_view text);
// To `width` characters. `align` is '<', '^', '>', or '0' for zeros after any sign.
std::string pad(std::string_view text, i64 width, char32_t fill, char32_t align);

// The language's `hash`, from a value's encoding (shape.h). Never negative, and never to change.
i64 stable_hash(std::string_view encoded);

}  // namespace hf::text
