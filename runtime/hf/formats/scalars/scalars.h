// Numbers, times and booleans as people spell them in files, and as we write them.
//
// Where a spelling has two readings (1,234; 03/04/2019), Conventions decide. They come from
// options, or are learned from values with only one reading. With neither, the value is refused.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hf/io/bytes.h"

namespace hf {
class Zone;
}

namespace hf::io {

enum class Decimal : uint8_t { Unknown, Point, Comma };
enum class DateOrder : uint8_t { Unknown, Dmy, Mdy, Ymd };

struct Conventions {
  Decimal decimal = Decimal::Unknown;
  DateOrder dates = DateOrder::Unknown;
  int64_t epoch_unit = 0;      // In nanoseconds; 0 if the size of each number is to tell.
  bool doubt_points = false;   // In a file with semicolons, 1.234 may well be a thousand and more.
  const Zone* zone = nullptr;  // Of the times that name none, if it is not UTC.

  bool operator==(const Conventions&) const = default;
};

enum class Fit : uint8_t {
  Yes,
  No,
  OutOfRange,
  AmbiguousNumber,
  AmbiguousDate,
  AmbiguousEpoch,
  OtherDecimal,    // It would fit with the other decimal mark.
  OtherDateOrder,  // It would fit with day and month swapped.
  TooManyPlaces,
  SkippedTime,  // In the zone, the clocks were put forward over it.
  RepeatedTime,
};

// Reads a scalar of any kind but String; `bits` is its encoding, extended to 64 bits.
Fit read_scalar(Kind kind, std::string_view text, Conventions& conventions, uint64_t& bits);
Fit read_timestamp(std::string_view text, Conventions& conventions, int64_t& nanos);
Fit read_date(std::string_view text, Conventions& conventions, int64_t& days);
// Appends the encoding of a Decimal.
Fit read_decimal(const Shape& shape, std::string_view text, Conventions& conventions,
                 std::string& out);

// Reads a scalar, or a Decimal. Of one that takes two words, `bits` is the lower.
Fit read_word(const Shape& shape, std::string_view text, Conventions& conventions, uint64_t& bits);

// Whether the text is empty or a usual word for a missing value.
bool means_none(std::string_view text);

// Why `text` is no value of `shape`, and which option of the input `name` would settle it.
std::string explain(Fit fit, std::string_view text, const Shape& shape, std::string_view name);

// Appends the plain text of a scalar of any kind but String.
void append_scalar(std::string& out, Kind kind, uint64_t bits);
void append_decimal(std::string& out, const Shape& shape, ByteReader& in);

// A type as it is written in a program.
std::string spell(const Shape& shape);

}  // namespace hf::io
