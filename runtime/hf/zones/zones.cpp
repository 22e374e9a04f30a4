#include "hf/zones/zones.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "hf/system/library.h"
#include "hf/values/arithmetic.h"

namespace hf {
namespace {

constexpr host::Library kZoneLibrary{"libhf_zones.so", "time zones"};

// cctz would also take a file's path, and "localtime" for whatever the machine is set to.
bool may_name_zone(std::string_view name) {
  const auto belongs = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '_' || c == '-' || c == '+';
  };
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && std::ranges::all_of(name, belongs);
}

const Zone& zone_named(const String& name, Site site) {
  const Zone* const zone = find_zone(name);
  if (zone == nullptr) fail(site, no_such_zone(name));
  return *zone;
}

i128 round_down_to(i128 nanos, i64 step) { return nanos - (nanos % step + step) % step; }

i128 on_the_clock(Timestamp time, const Zone& zone) {
  return time.nanos +
         i128{zone.offset_at(floor_div(time.nanos, kNanosPerSecond))} * kNanosPerSecond;
}

i64 whole_seconds(i128 nanos) {
  return static_cast<i64>(round_down_to(nanos, kNanosPerSecond) / kNanosPerSecond);
}

// The nanoseconds of `local`, in the second `reading`.
i128 within_second(i64 reading, i128 local) {
  return local + i128{reading - whole_seconds(local)} * kNanosPerSecond;
}

}  // namespace

const Zone* find_zone(std::string_view name) {
  thread_local std::map<std::string, const Zone*, std::less<>> found;
  if (const auto known = found.find(name); known != found.end()) return known->second;
  if (!may_name_zone(name)) return nullptr;
  static const auto& library = host::load_entry<ZoneLibrary>(kZoneLibrary, "hf_zone_library");
  return found[std::string(name)] = library.find(std::string(name));
}

std::string no_such_zone(std::string_view name) {
  return "there is no time zone \"" + std::string(name) +
         "\"; they have IANA names, such as \"Europe/Paris\" and \"UTC\"";
}

Date local_date(Timestamp time, const String& zone, Site site) {
  const i128 local = on_the_clock(time, zone_named(zone, site));
  return {static_cast<i32>(round_down_to(local, kNanosPerDay) / kNanosPerDay)};
}

Duration time_of_day(Timestamp time, const String& zone, Site site) {
  const i128 local = on_the_clock(time, zone_named(zone, site));
  return {static_cast<i64>(local - round_down_to(local, kNanosPerDay))};
}

Timestamp at_time(Date date, Duration time_of_day, const String& zone, Site site) {
  const i128 local = i128{date.days} * kNanosPerDay + time_of_day.nanos;
  const Zone::Readings readings = zone_named(zone, site).readings_of(whole_seconds(local));
  return checked<Timestamp>(within_second(readings.before, local), site);
}

Timestamp local_bar(Timestamp time, Duration width, const String& zone, Site site) {
  if (width.nanos <= 0) fail(site, "the width of a bar must be positive");
  const Zone& rules = zone_named(zone, site);
  const i128 start = round_down_to(on_the_clock(time, rules), width.nanos);
  const Zone::Readings readings = rules.readings_of(whole_seconds(start));
  if (readings.was_skipped())
    return checked<Timestamp>(i128{readings.transition} * kNanosPerSecond, site);
  // An hour that is repeated is two bars, but a day whose first hour is repeated is one.
  const i128 later = within_second(readings.after, start);
  const bool starts_again = width.nanos < kNanosPerDay && later <= time.nanos;
  return checked<Timestamp>(starts_again ? later : within_second(readings.before, start), site);
}

String format_time(Timestamp time, const String& pattern, const String& zone, Site site) {
  return zone_named(zone, site).format(pattern.str(), time.nanos);
}

}  // namespace hf
