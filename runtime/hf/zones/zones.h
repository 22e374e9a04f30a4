// Time zones, by their IANA names. The rules come from the system's tzdata, through cctz, which is
// in libhf_zones.so so that only the runs that name a zone need it.
#pragma once

#include <string>
#include <string_view>

#include "hf/values/date.h"

namespace hf {

// Times are in seconds since 1970: in UTC, or, where they are `local`, on the zone's clocks.
class Zone {
 public:
  // Where the clocks were put forward or back, a local time has two readings.
  struct Readings {
    i64 before;      // By the offset before the change.
    i64 transition;  // The change itself.
    i64 after;

    bool was_skipped() const { return before > after; }
    bool was_repeated() const { return before < after; }
  };

  virtual i64 offset_at(i64 time) const = 0;
  virtual Readings readings_of(i64 local) const = 0;
  // `pattern` is as for strftime.
  virtual std::string format(const std::string& pattern, i64 nanos) const = 0;

 protected:
  ~Zone() = default;
};

struct ZoneLibrary {
  static constexpr size_t kStamp = 1;

  size_t stamp;
  const Zone* (*find)(const std::string& name);  // It lasts as long as the process.
};

// Null if there is none of that name. Throws hf::Error if the library is missing.
const Zone* find_zone(std::string_view name);
std::string no_such_zone(std::string_view name);

Date local_date(Timestamp time, const String& zone, Site site);
// As the clock shows it, which on the day of a change is not the time since midnight.
Duration time_of_day(Timestamp time, const String& zone, Site site);
// A time that the clocks skipped or repeated goes by the offset before the change.
Timestamp at_time(Date date, Duration time_of_day, const String& zone, Site site);
// Rounds down to where the zone's clocks showed a multiple of `width`.
Timestamp local_bar(Timestamp time, Duration width, const String& zone, Site site);
String format_time(Timestamp time, const String& pattern, const String& zone, Site site);

}  // namespace hf
