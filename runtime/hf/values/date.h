// A day of the Gregorian calendar, in the years 1 to 9999.
#pragma once

#include "hf/values/error.h"
#include "hf/values/option.h"
#include "hf/values/string.h"

namespace hf {

struct Date {
  static constexpr bool kIsWord = true;
  static constexpr i32 kFirst = -719'162, kLast = 2'932'896;

  i32 days;  // Since 1970.

  static constexpr bool holds(i128 days) { return kFirst <= days && days <= kLast; }

  bool equals(const Date& other) const { return days == other.days; }
  int compare(const Date& other) const { return hf::compare(days, other.days); }
  u64 hash_onto(u64 seed) const { return hf::hash_onto(seed, days); }
  void encode(Bytes& out) const { out.put(days); }
  void decode(Reader& in) {
    days = in.get<i32>();
    if (!holds(days)) fail_decoding("not a date");
  }
  static Shape shape() { return make_shape(Shape::Kind::Date); }
};

[[gnu::const]] i64 year(Date date);
[[gnu::const]] i64 month(Date date);
[[gnu::const]] i64 day(Date date);
inline i64 weekday(Date date) { return floor_mod(date.days + 3, 7) + 1; }
inline i64 days_between(Date later, Date earlier) { return later.days - earlier.days; }
Date add_days(Date date, i64 days, Site site);
// Stops at the month's last day.
Date add_months(Date date, i64 months, Site site);

// YYYY-MM-DD.
String to_string(Date date);
Option<Date> parse_date(std::string_view text);

}  // namespace hf
