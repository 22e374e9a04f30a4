// Parsers for the plainest spelling of numbers and times, eight bytes at a time.
//
// Each declines what it does not know, and where it accepts it agrees with read_scalar(). They load
// up to eight bytes before the text that they are given.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "hf/formats/scalars/scalars.h"
#include "hf/formats/scalars/vector_scalars.h"
#include "hf/values/text.h"

namespace hf::io::plain {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kOnes = 0x0101010101010101;
constexpr uint64_t kPowers[] = {1,
                                10,
                                100,
                                1000,
                                10000,
                                100000,
                                1000000,
                                10000000,
                                100000000,
                                1000000000,
                                10000000000,
                                100000000000,
                                1000000000000,
                                10000000000000,
                                100000000000000,
                                1000000000000000};

inline uint64_t load(const char* bytes) {
  uint64_t word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// The last `size` (1 to 8) bytes before `end`, less '0', with zeros before them.
inline uint64_t last_digits(const char* end, size_t size) {
  return (load(end - 8) ^ (kOnes * '0')) & (~uint64_t{0} << (64 - 8 * size));
}

inline bool all_digits(uint64_t word) { return !(((word + kOnes * 0x76) | word) & (kOnes * 0x80)); }

inline uint64_t value_of(uint64_t digits) {
  digits = (digits * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
  digits = (digits * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
  return digits * (1 + (uint64_t{10000} << 32)) >> 32;
}

// From 1 to 19 digits.
[[gnu::always_inline]] inline bool read_digits(const char* end, size_t size, uint64_t& value) {
  if (size - 1 < 8) [[likely]] {
    const uint64_t word = last_digits(end, size);
    value = value_of(word);
    return all_digits(word);
  }
  if (size - 1 >= 19) return false;
  const uint64_t low = last_digits(end, 8), middle = last_digits(end - 8, size < 16 ? size - 8 : 8);
  const uint64_t high = size > 16 ? last_digits(end - 16, size - 16) : 0;
  value = (value_of(high) * kPowers[8] + value_of(middle)) * kPowers[8] + value_of(low);
  return all_digits(low) && all_digits(middle) && all_digits(high);
}

class Integers {
 public:
  explicit Integers(Kind kind)
      : most_(~uint64_t{0} >> (64 - 8 * width_of(kind) + is_signed(kind))),
        signed_(is_signed(kind)) {}

  [[gnu::always_inline]] bool operator()(std::string_view text, uint64_t& bits) const {
    const bool negative = (*text.data() == '-') & signed_;
    uint64_t magnitude = 0;
    if (!read_digits(text.end(), text.size() - negative, magnitude)) return false;
    bits = negative ? -magnitude : magnitude;
    return magnitude <= most_;
  }

  size_t read_run(CellRun cells, size_t row, size_t end, uint64_t* out) const {
    return vectors::read_integers(cells, row, end, out, most_, signed_);
  }

 private:
  uint64_t most_;
  bool signed_;
};

// Below 16 digits both operands of the division are exact, so it rounds correctly.
class Floats {
 public:
  explicit Floats(Decimal decimal)
      : mark_(decimal == Decimal::Point   ? '.'
              : decimal == Decimal::Comma ? ','
                                          : '\n') {}

  [[gnu::always_inline]] bool operator()(std::string_view text, uint64_t& bits) const {
    const bool negative = *text.data() == '-';
    const size_t size = text.size() - negative;
    if (size - 1 >= 8) [[unlikely]]
      return read_long(text, negative, bits);
    uint64_t word = last_digits(text.end(), size);
    size_t decimals = 0;
    if (!all_digits(word)) {
      const uint64_t others = ((word + kOnes * 0x76) | word) & (kOnes * 0x80);
      const size_t mark_bit = std::countr_zero(others) - 7;
      decimals = 7 - mark_bit / 8;
      const uint64_t before = (uint64_t{1} << mark_bit) - 1;
      word = (word & before) << 8 | (word & ~before << 8);
      if (text.end()[-1 - static_cast<std::ptrdiff_t>(decimals)] != mark_ || size == 1 ||
          !all_digits(word)) [[unlikely]] {
        return read_any(text, bits);
      }
    }
    bits = quotient(value_of(word), decimals, negative);
    return true;
  }

  size_t read_run(CellRun cells, size_t row, size_t end, uint64_t* out) const {
    return vectors::read_floats(cells, row, end, out, mark_);
  }

 private:
  static uint64_t quotient(int64_t digits, size_t decimals, bool negative) {
    static constexpr double kTens[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    return std::bit_cast<uint64_t>(static_cast<double>(negative ? -digits : digits) /
                                   kTens[decimals]);
  }

  [[gnu::noinline]] bool read_long(std::string_view text, bool negative, uint64_t& bits) const {
    const size_t mark = text.find(mark_), decimals = mark == text.npos ? 0 : text.size() - mark - 1;
    const size_t whole_end = mark == text.npos ? text.size() : mark;
    uint64_t whole = 0, fraction = 0;
    if (whole_end - negative + decimals > 15 ||
        !read_digits(text.data() + whole_end, whole_end - negative, whole) ||
        (decimals && !read_digits(text.end(), decimals, fraction))) {
      return read_any(text, bits);
    }
    bits = quotient(whole * kPowers[decimals] + fraction, decimals, negative);
    return true;
  }

  [[gnu::noinline]] bool read_any(std::string_view text, uint64_t& bits) const {
    const std::optional<double> value = mark_ == '.' ? text::parse_float(text) : std::nullopt;
    bits = std::bit_cast<uint64_t>(value.value_or(0) + 0.0);
    return value && std::isfinite(*value);
  }

  char mark_;
};

// YYYY-MM-DD hh:mm:ss[.fraction][Z]. The calendar is consulted only when the date changes.
class Timestamps {
 public:
  [[gnu::always_inline]] bool operator()(std::string_view text, uint64_t& bits) {
    if (text.size() < 19) [[unlikely]]
      return read_any(text, bits);
    const char* at = text.data();
    if ((load(at) != load(date_) || load(at + 3) != load(date_ + 3)) && !set_date(at)) [[unlikely]]
      return false;
    // Digits become 0 to 9 and colons 0; the addition carries anything larger into a high bit.
    uint64_t time = load(at + 11) ^ load("00:00:00");
    if (((time + 0x767a7f767a7f767d) | time) & (kOnes * 0x80)) [[unlikely]]
      return false;
    time = time * 10 + (time >> 8);
    const uint64_t hour = time & 0xff, minute = time >> 24 & 0xff, second = time >> 48 & 0xff;
    if (hour > 23) [[unlikely]]
      return false;

    uint64_t nanos = 0;
    if (const size_t size = text.size() - (text.back() == 'Z'); size > 19) {
      const size_t decimals = size - 20;
      if (at[19] != '.' || decimals > 9 || !read_digits(at + size, decimals, nanos)) [[unlikely]] {
        return read_any(text, bits);
      }
      nanos *= kPowers[9 - decimals];
    }
    bits = midnight_ + ((hour * 60 + minute) * 60 + second) * kPowers[9] + nanos;
    return true;
  }

  size_t read_run(CellRun cells, size_t row, size_t end, uint64_t* out) const {
    return vectors::read_timestamps(cells, row, end, out, date_, midnight_);
  }

 private:
  bool set_date(const char* at) {
    const std::optional<int64_t> midnight = text::parse_timestamp({at, 10});
    constexpr int64_t kLastWholeDay = INT64_MAX - 86400 * kPowers[9];
    if (!midnight || *midnight > kLastWholeDay || (at[10] != ' ' && at[10] != 'T')) return false;
    midnight_ = *midnight;
    std::memcpy(date_, at, 11);
    return true;
  }

  [[gnu::noinline]] static bool read_any(std::string_view text, uint64_t& bits) {
    const std::optional<int64_t> nanos = text::parse_timestamp(text);
    bits = nanos.value_or(0);
    return nanos.has_value();
  }

  char date_[12] = "1970-01-01 ";
  uint64_t midnight_ = 0;
};

// YYYY-MM-DD, but for 29 February.
class Dates {
 public:
  [[gnu::always_inline]] bool operator()(std::string_view text, uint64_t& bits) const {
    static constexpr uint8_t kLengths[16] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    static constexpr uint16_t kSinceMarch[] = {0,   306, 337, 0,   31,  61, 92,
                                               122, 153, 184, 214, 245, 275};
    if (text.size() != 10) return false;
    // Digits become 0 to 9 and dashes 0; the addition carries anything larger into a high bit.
    const uint64_t start = load(text.data()) ^ load("0000-00-"), end = last_digits(text.end(), 2);
    if ((((start + 0x7f76767f76767676) | start) & (kOnes * 0x80)) || !all_digits(end)) return false;
    const uint64_t pairs = start * 10 + (start >> 8);
    const uint32_t month = pairs >> 40 & 0xff, day = (end >> 48 & 0xff) * 10 + (end >> 56);
    const uint32_t year = (pairs & 0xff) * 100 + (pairs >> 16 & 0xff);
    if (year == 0 || month > 12 || day - 1 >= kLengths[month]) return false;
    const uint32_t years = year - (month < 3);  // Whole ones since March of the year 0.
    constexpr int64_t kStartOf1970 = 719'469;
    bits = years * 365 + years / 4 - years / 100 + years / 400 + kSinceMarch[month] + day -
           kStartOf1970;
    return true;
  }
  size_t read_run(CellRun, size_t row, size_t, uint64_t*) const { return row; }
};

// Of a Decimal that is one word: whole numbers, and those that have all of their places.
class Decimals {
 public:
  Decimals(const Shape& shape, Decimal decimal)
      : places_(shape.scale),
        most_whole_digits_(shape.scale < std::size(kPowers) ? shape.precision - shape.scale : 0),
        unit_(kPowers[shape.scale % std::size(kPowers)]),
        mark_(decimal == Decimal::Point   ? '.'
              : decimal == Decimal::Comma ? ','
                                          : '\n') {}

  [[gnu::always_inline]] bool operator()(std::string_view text, uint64_t& bits) const {
    const bool negative = *text.data() == '-';
    const size_t size = text.size() - negative;
    const bool has_places = places_ != 0 && size > places_ && *(text.end() - places_ - 1) == mark_;
    const size_t tail = has_places ? places_ + 1 : 0;
    uint64_t units = 0, fraction = 0;
    if (size - tail - 1 >= most_whole_digits_) return false;
    if (has_places && size <= 8) {
      const uint64_t word = last_digits(text.end(), size),
                     after = ~uint64_t{0} << (64 - 8 * places_);
      const uint64_t digits = (word & after) | (word << 8 & ~after);
      if (!all_digits(digits)) return false;
      units = value_of(digits);
    } else {
      if (!read_digits(text.end() - tail, size - tail, units) ||
          (has_places && !read_digits(text.end(), places_, fraction))) {
        return false;
      }
      units = units * unit_ + fraction;
    }
    bits = negative ? -units : units;
    return true;
  }
  size_t read_run(CellRun, size_t row, size_t, uint64_t*) const { return row; }

 private:
  size_t places_, most_whole_digits_;
  uint64_t unit_;
  char mark_;
};

// The other kinds, of which only a bool has a spelling worth a short cut.
class Words {
 public:
  explicit Words(Kind kind) : is_bool_(kind == Kind::Bool) {}

  bool operator()(std::string_view text, uint64_t& bits) const {
    bits = text == "true";
    return is_bool_ && (bits || text == "false");
  }
  size_t read_run(CellRun, size_t row, size_t, uint64_t*) const { return row; }

 private:
  bool is_bool_;
};

}  // namespace hf::io::plain
