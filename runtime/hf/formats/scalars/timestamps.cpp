// The spellings of a time that read_timestamp() takes: ISO 8601 and its relatives, dates with
// slashes, dots or month names, web-server logs, e-mail dates, and counts since 1970.
#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <optional>

#include "hf/formats/scalars/scalars.h"
#include "hf/formats/text/unicode.h"
#include "hf/values/scalars.h"
#include "hf/values/text.h"
#include "hf/zones/zones.h"

namespace hf::io {
namespace {

using WideNanos = i128;

Fit narrow_time(WideNanos wide, int64_t& nanos) {
  nanos = static_cast<int64_t>(wide);
  return nanos == wide ? Fit::Yes : Fit::OutOfRange;
}

class TimeScanner {
 public:
  TimeScanner(std::string_view lowercase_text, Conventions& conventions)
      : rest_(lowercase_text), conventions_(conventions) {}

  Fit scan(int64_t& nanos) {
    if (rest_ == "infinity" || rest_ == "-infinity") {
      nanos = rest_[0] == '-' ? INT64_MIN : INT64_MAX;
      return Fit::Yes;
    }
    const std::string_view whole = rest_;
    if (conventions_.dates == DateOrder::Ymd && !conventions_.epoch_unit && digits_alone()) {
      return instant(nanos);
    }
    rest_ = whole;
    seconds_ = 0;
    if (const Fit fit = epoch(nanos); fit != Fit::No) return fit;
    rest_ = whole;
    if (const Fit fit = date_and_time(); fit != Fit::Yes) return fit;
    // A Timestamp has no leap seconds. The last instant before one keeps both the date and the
    // order.
    if (leap_second_ && (seconds_ + 1) % 86400 != 0) return Fit::No;
    if (leap_second_) fraction_ = kNanosPerSecond - 1;
    return instant(nanos);
  }

  // A spreadsheet may add midnight to it.
  Fit scan_date(int64_t& days) {
    const Fit fit = date_and_time();
    days = days_;
    if (fit != Fit::Yes) return fit;
    return seconds_ != 0 || fraction_ != 0 ? Fit::No : Date::holds(days) ? fit : Fit::OutOfRange;
  }

 private:
  Fit date_and_time() {
    const Fit date_fit = date();
    if (date_fit == Fit::No || !time_of_day()) return Fit::No;
    skip_spaces();
    names_zone_ = !rest_.empty();
    return zone() && rest_.empty() ? date_fit : Fit::No;
  }

  // Databases write the years 1 and 9999 for "since ever" and "for ever".
  Fit instant(int64_t& nanos) const {
    if (days_ < Date::kFirst || days_ > Date::kLast) return Fit::OutOfRange;
    const bool is_first = days_ < Date::kFirst + 365;
    if (is_first || days_ > Date::kLast - 365) {
      nanos = is_first ? INT64_MIN : INT64_MAX;
      return Fit::Yes;
    }
    int64_t seconds = days_ * 86400 + seconds_;
    if (conventions_.zone != nullptr && !names_zone_) {
      const Zone::Readings readings = conventions_.zone->readings_of(seconds);
      if (readings.was_skipped()) return Fit::SkippedTime;
      if (readings.was_repeated()) return Fit::RepeatedTime;
      seconds = readings.before;
    }
    return narrow_time(WideNanos{seconds} * kNanosPerSecond + fraction_, nanos);
  }

  struct Number {
    int value = 0;
    size_t digits = 0;
  };

  bool eat(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }
  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }
  void skip_spaces() {
    while (eat(" ") || eat("\u202f") || eat("\u00a0")) {
    }
  }
  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  Number number(size_t most_digits) {
    Number n;
    for (; n.digits < most_digits && at_digit(); ++n.digits, rest_.remove_prefix(1)) {
      n.value = n.value * 10 + (rest_[0] - '0');
    }
    return n;
  }

  // Digits after a decimal mark, in billionths.
  int64_t billionths() {
    Number n = number(9);
    for (; n.digits < 9; ++n.digits) n.value *= 10;
    skip("0123456789");
    return n.value;
  }

  // The position from 1 of the name that comes next, in full or in three letters; or 0.
  template <size_t N>
  int name(const std::array<std::string_view, N>& names) {
    for (size_t i = 0; i < N && !at_digit(); ++i) {
      if (eat(names[i]) || (names[i] == "september" && eat("sept")) || eat(names[i].substr(0, 3))) {
        return static_cast<int>(i) + 1;
      }
    }
    return 0;
  }
  int month_name() {
    return name<12>({"january", "february", "march", "april", "may", "june", "july", "august",
                     "september", "october", "november", "december"});
  }

  // YYYYMMDDhh[mm[ss]]. An earlier year is more likely the start of a count since 1970.
  bool digits_alone() {
    const size_t size = rest_.size();
    if ((size != 10 && size != 12 && size != 14) ||
        rest_.find_first_not_of("0123456789") != rest_.npos)
      return false;
    const Number year = number(4), month = number(2), day = number(2);
    const int hour = number(2).value, minute = number(2).value, second = number(2).value;
    seconds_ = hour * 3600 + minute * 60 + second;
    return year.value >= 1900 && year.value <= 2261 && hour < 24 && minute < 60 && second < 60 &&
           set_date(year, month.value, day.value);
  }

  // Without a given unit, only numbers that mean 1973 to 2262 in exactly one unit are taken.
  Fit epoch(int64_t& nanos) {
    const bool negative = eat("-");
    uint64_t count = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), count);
    const size_t digits = end - rest_.begin();
    rest_.remove_prefix(digits);
    const int64_t fraction = eat(".") || eat(",") ? billionths() : 0;
    if (digits == 0 || !rest_.empty()) return Fit::No;
    if (error != std::errc{}) return Fit::OutOfRange;
    int64_t unit = conventions_.epoch_unit;
    if (!unit && digits == 8 && conventions_.dates == DateOrder::Ymd) return Fit::No;
    for (int64_t guess = 1; !unit && !negative && guess <= kNanosPerSecond; guess *= 1000) {
      const WideNanos time = WideNanos{count} * guess;
      const bool usual = time >= 100'000'000 * kNanosPerSecond && time <= INT64_MAX;
      if (usual || (count == 0 && fraction == 0)) unit = guess;
    }
    if (!unit) return Fit::AmbiguousEpoch;
    const WideNanos time = WideNanos{count} * unit + fraction * unit / kNanosPerSecond;
    return narrow_time(negative ? -time : time, nanos);
  }

  bool set_date(Number year, int month, int day) {
    if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;
    const auto date = std::chrono::year(year.value) / month / day;
    if ((year.digits != 2 && year.digits != 4) || month > 12 || day > 31 || !date.ok()) {
      return false;
    }
    days_ = std::chrono::sys_days(date).time_since_epoch().count();
    return true;
  }

  Fit date() {
    if (name<7>({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"})) {
      skip(", ");
    }
    const auto fit = [](bool valid) { return valid ? Fit::Yes : Fit::No; };
    if (const int month = month_name()) {
      skip(". ");
      const Number day = number(2);
      skip(", ");
      return fit(set_date(number(4), month, day.value));
    }
    const Number first = number(4);
    if (first.digits == 0 || first.digits == 3 || rest_.empty()) return Fit::No;
    if (at_digit()) {
      const Number month = number(2), day = number(2);
      return fit(day.digits == 2 && set_date(first, month.value, day.value));
    }
    const char separator = rest_[0];
    if (!eat("-") && !eat("/") && !eat(".") && !eat(" ")) return Fit::No;
    skip(" ");
    const int named = month_name();
    const int second = named ? named : number(2).value;
    if (!eat({&separator, 1}) && !(named && eat(" "))) return Fit::No;
    skip(" ");
    if (first.digits == 4) return fit(set_date(first, second, number(2).value));
    const Number last = number(4);
    as_in_mail_ = named && separator == ' ';
    if (named) return fit(set_date(last, second, first.value));
    return ordered_date(first, second, last, separator);
  }

  Fit ordered_date(Number first, int second, Number last, char separator) {
    DateOrder& order = conventions_.dates;
    if (order == DateOrder::Ymd) return set_date(first, second, last.value) ? Fit::Yes : Fit::No;
    const bool dmy = set_date(last, second, first.value), mdy = set_date(last, first.value, second);
    if (!dmy && !mdy) return Fit::No;
    if (order == DateOrder::Unknown) {
      if (last.digits == 2) return Fit::AmbiguousDate;
      if (first.value == second) return Fit::Yes;
      // Wherever dates are written with dots, the day comes first.
      if (dmy && mdy && separator != '.') return Fit::AmbiguousDate;
      order = dmy ? DateOrder::Dmy : DateOrder::Mdy;
    }
    const bool valid = order == DateOrder::Dmy ? set_date(last, second, first.value) : mdy;
    return valid ? Fit::Yes : Fit::OtherDateOrder;
  }

  bool time_of_day() {
    const bool announced = eat("t") || eat(":") || eat("_") || eat(",");
    const size_t before = rest_.size();
    skip_spaces();
    if (!at_digit()) return !announced;
    if (!announced && rest_.size() == before) return false;
    Number hour = number(2), minute, second;
    const bool compact = at_digit(), colon = eat(":");
    if (compact || colon) {
      if ((minute = number(2)).digits != 2) return false;
      if (compact ? at_digit() : eat(":")) {
        if ((second = number(2)).digits != 2) return false;
        if (eat(".") || eat(",")) {
          if (!at_digit()) return false;
          fraction_ = billionths();
        }
      }
    }
    skip_spaces();
    if (const bool pm = eat("pm") || eat("p.m."); pm || eat("am") || eat("a.m.")) {
      if (hour.value < 1 || hour.value > 12) return false;
      hour.value = hour.value % 12 + 12 * pm;
    } else if (!compact && !colon) {
      return false;
    }
    leap_second_ = second.value == 60;
    second.value -= leap_second_;
    seconds_ = hour.value * 3600 + minute.value * 60 + second.value;
    return hour.value < 24 && minute.value < 60 && second.value < 60;
  }

  // RFC 5322 gives these their meaning in mail. Elsewhere CST, say, may as well be China's.
  bool american_zone() {
    constexpr std::pair<std::string_view, int> kHoursWest[] = {{"edt", 4}, {"est", 5}, {"cdt", 5},
                                                               {"cst", 6}, {"mdt", 6}, {"mst", 7},
                                                               {"pdt", 7}, {"pst", 8}};
    for (const auto& [name, hours] : kHoursWest) {
      if (!eat(name)) continue;
      seconds_ += hours * 3600;
      return true;
    }
    return false;
  }

  bool zone() {
    skip_spaces();
    if (eat("z")) return true;
    if (as_in_mail_ && american_zone()) return true;
    if (!eat("utc") && !eat("ut")) eat("gmt");
    const bool east = eat("+");
    if (!east && !eat("-") && !eat("\u2212")) return true;
    const Number hours = number(2);
    const bool colon = eat(":");
    const Number minutes = number(2);
    seconds_ -= (east ? 1 : -1) * (hours.value * 3600 + minutes.value * 60);
    eat(" utc");
    // The name after an offset is only a comment.
    if (rest_.starts_with(" (") && rest_.ends_with(')')) rest_ = {};
    return hours.digits > 0 && hours.value < 24 && minutes.value < 60 &&
           (minutes.digits == 2 || (minutes.digits == 0 && !colon));
  }

  std::string_view rest_;
  Conventions& conventions_;
  int64_t days_ = 0, seconds_ = 0, fraction_ = 0;
  bool leap_second_ = false, as_in_mail_ = false;
  bool names_zone_ = false;
};

}  // namespace

Fit read_timestamp(std::string_view text, Conventions& conventions, int64_t& nanos) {
  if (const std::optional<int64_t> plain = text::parse_timestamp(text);
      plain && !conventions.zone) {
    nanos = *plain;
    return Fit::Yes;
  }
  Conventions learned = conventions;
  const Fit fit = TimeScanner(lowercase(text), learned).scan(nanos);
  if (fit == Fit::Yes) conventions = learned;
  return fit;
}

Fit read_date(std::string_view text, Conventions& conventions, int64_t& days) {
  Conventions learned = conventions;
  const Fit fit = TimeScanner(lowercase(text), learned).scan_date(days);
  if (fit == Fit::Yes) conventions = learned;
  return fit;
}

}  // namespace hf::io
