// The calendar, and timestamps and durations as text and back.
#include <algorithm>
#include <charconv>
#include <chrono>

#include "hf/values/text.h"

namespace hf::text {
namespace {

struct TimeUnit {
  std::string_view name;
  i64 nanos;
};

constexpr TimeUnit kTimeUnits[] = {
    {"d", kNanosPerDay},
    {"h", 3600 * kNanosPerSecond},
    {"m", 60 * kNanosPerSecond},
    {"s", kNanosPerSecond},
    {"ms", kNanosPerMilli},
    {"us", 1000},
    {"ns", 1},
};

std::optional<i64> narrow_nanos(i128 nanos) {
  if (nanos != static_cast<i64>(nanos)) return std::nullopt;
  return static_cast<i64>(nanos);
}

char* write_digits(char* out, int value, int width, char after) {
  for (int at = width; at-- > 0; value /= 10) out[at] = static_cast<char>('0' + value % 10);
  out[width] = after;
  return out + width + 1;
}

class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  // The longest run of characters from `first` to `last`.
  std::string_view run(char first, char last) {
    size_t length = 0;
    while (length < rest_.size() && rest_[length] >= first && rest_[length] <= last) ++length;
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }
  // Exactly `width` digits.
  bool number(size_t width, int& value) {
    if (rest_.size() < width) return false;
    value = 0;
    for (const char digit : rest_.substr(0, width)) {
      if (digit < '0' || digit > '9') return false;
      value = value * 10 + (digit - '0');
    }
    rest_.remove_prefix(width);
    return true;
  }
  // The digits after a point, in billionths. Any beyond the ninth are dropped.
  bool fraction(int& billionths) {
    const std::string_view digits = run('0', '9');
    billionths = 0;
    for (size_t at = 0; at < 9; ++at) {
      billionths = billionths * 10 + (at < digits.size() ? digits[at] - '0' : 0);
    }
    return !digits.empty();
  }

 private:
  std::string_view rest_;
};

bool scan_clock(TimeScanner& in, Civil& time) {
  if (!in.number(2, time.hour) || !in.take(':') || !in.number(2, time.minute)) return false;
  if (!in.take(':')) return true;
  return in.number(2, time.second) && (!in.take('.') || in.fraction(time.nanos));
}

bool scan_zone(TimeScanner& in, i64& seconds_east) {
  if (in.done() || in.take('Z') || in.take('z')) return true;
  const bool west = in.take('-');
  int hours = 0;
  int minutes = 0;
  if ((!west && !in.take('+')) || !in.number(2, hours)) return false;
  if ((in.take(':') || !in.done()) && !in.number(2, minutes)) return false;
  seconds_east = i64{hours * 60 + minutes} * (west ? -60 : 60);
  return hours < 24 && minutes < 60;
}

}  // namespace

Civil to_civil(i64 nanos) {
  namespace chrono = std::chrono;
  const chrono::sys_days day{chrono::days{floor_div(nanos, kNanosPerDay)}};
  const chrono::year_month_day date{day};
  const i64 in_day = floor_mod(nanos, kNanosPerDay);
  const int seconds = static_cast<int>(in_day / kNanosPerSecond);
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day())),
          .hour = seconds / 3600,
          .minute = seconds / 60 % 60,
          .second = seconds % 60,
          .nanos = static_cast<int>(in_day % kNanosPerSecond),
          .weekday = static_cast<int>(chrono::weekday{day}.iso_encoding())};
}

std::optional<i64> from_civil(const Civil& time, i64 seconds_east_of_utc) {
  const auto within = [](int value, i64 bound) { return value >= 0 && value < bound; };
  if (!within(time.year, 10000) || !within(time.month, 13) || !within(time.day, 32) ||
      !within(time.hour, 24) || !within(time.minute, 60) || !within(time.second, 60) ||
      !within(time.nanos, kNanosPerSecond)) {
    return std::nullopt;
  }
  const auto date = std::chrono::year{time.year} / time.month / time.day;
  if (!date.ok()) return std::nullopt;
  const i128 days = std::chrono::sys_days{date}.time_since_epoch().count();
  const i128 seconds = (time.hour * 60 + time.minute) * 60 + time.second - seconds_east_of_utc;
  return narrow_nanos(days * kNanosPerDay + seconds * kNanosPerSecond + time.nanos);
}

char* write_timestamp(char* out, i64 nanos) {
  const Civil time = to_civil(nanos);
  out = write_digits(out, time.year, 4, '-');
  out = write_digits(out, time.month, 2, '-');
  out = write_digits(out, time.day, 2, 'T');
  out = write_digits(out, time.hour, 2, ':');
  out = write_digits(out, time.minute, 2, ':');
  out = write_digits(out, time.second, 2, time.nanos == 0 ? 'Z' : '.');
  if (time.nanos == 0) return out;
  int fraction = time.nanos;
  int width = 9;
  for (; fraction % 10 == 0; fraction /= 10) --width;
  return write_digits(out, fraction, width, 'Z');
}

char* write_duration(char* out, i64 nanos) {
  if (nanos == 0) return std::copy_n("0s", 2, out);
  const TimeUnit* unit = kTimeUnits;
  while (nanos % unit->nanos != 0) ++unit;
  out = std::to_chars(out, out + kMaxScalar, nanos / unit->nanos).ptr;
  return std::copy(unit->name.begin(), unit->name.end(), out);
}

std::string of_timestamp(i64 nanos) {
  char buffer[kMaxScalar];
  return {buffer, write_timestamp(buffer, nanos)};
}

std::string of_duration(i64 nanos) {
  char buffer[kMaxScalar];
  return {buffer, write_duration(buffer, nanos)};
}

std::optional<i64> parse_timestamp(std::string_view text) {
  TimeScanner in(text);
  Civil time;
  if (!in.number(4, time.year) || !in.take('-') || !in.number(2, time.month) || !in.take('-') ||
      !in.number(2, time.day)) {
    return std::nullopt;
  }
  i64 seconds_east = 0;
  if (in.take('T') || in.take('t') || in.take(' ')) {
    if (!scan_clock(in, time) || !scan_zone(in, seconds_east)) return std::nullopt;
  }
  return in.done() ? from_civil(time, seconds_east) : std::nullopt;
}

std::optional<i64> parse_duration(std::string_view text) {
  TimeScanner in(text);
  const bool negative = in.take('-');
  if (!negative) in.take('+');
  i128 total = 0;
  do {
    const std::optional<u64> whole = parse_unsigned(in.run('0', '9'));
    int billionths = 0;
    if (!whole || (in.take('.') && !in.fraction(billionths))) return std::nullopt;
    const std::string_view name = in.run('a', 'z');
    const TimeUnit* unit = std::find_if(std::begin(kTimeUnits), std::end(kTimeUnits),
                                        [&](const TimeUnit& each) { return each.name == name; });
    if (unit == std::end(kTimeUnits)) return std::nullopt;
    const i128 part = i128{billionths} * unit->nanos;
    total += i128{*whole} * unit->nanos + part / kNanosPerSecond;
    if (part % kNanosPerSecond != 0 || total > UINT64_MAX) return std::nullopt;
  } while (!in.done());
  return narrow_nanos(negative ? -total : total);
}

}  // namespace hf::text
