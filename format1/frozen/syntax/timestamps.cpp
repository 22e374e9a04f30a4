#include "format1/frozen/syntax/timestamps.h"

#include <chrono>

namespace frozen {
namespace {

struct Civil {
  int year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0, nanos = 0;
};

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

bool scan_zone(TimeScanner& in, int64_t& seconds_east) {
  if (in.done() || in.take('Z') || in.take('z')) return true;
  const bool west = in.take('-');
  int hours = 0;
  int minutes = 0;
  if ((!west && !in.take('+')) || !in.number(2, hours)) return false;
  if ((in.take(':') || !in.done()) && !in.number(2, minutes)) return false;
  seconds_east = int64_t{hours * 60 + minutes} * (west ? -60 : 60);
  return hours < 24 && minutes < 60;
}

std::optional<int64_t> from_civil(const Civil& time, int64_t seconds_east_of_utc) {
  constexpr int64_t kNanosPerSecond = 1'000'000'000, kNanosPerDay = 86'400 * kNanosPerSecond;
  const auto within = [](int value, int64_t bound) { return value >= 0 && value < bound; };
  if (!within(time.year, 10000) || !within(time.month, 13) || !within(time.day, 32) ||
      !within(time.hour, 24) || !within(time.minute, 60) || !within(time.second, 60) ||
      !within(time.nanos, kNanosPerSecond)) {
    return std::nullopt;
  }
  const auto date = std::chrono::year{time.year} / time.month / time.day;
  if (!date.ok()) return std::nullopt;
  const __int128 days = std::chrono::sys_days{date}.time_since_epoch().count();
  const __int128 seconds = (time.hour * 60 + time.minute) * 60 + time.second - seconds_east_of_utc;
  const __int128 nanos = days * kNanosPerDay + seconds * kNanosPerSecond + time.nanos;
  if (nanos != static_cast<int64_t>(nanos)) return std::nullopt;
  return static_cast<int64_t>(nanos);
}

}  // namespace

std::optional<int64_t> parse_timestamp(std::string_view text) {
  TimeScanner in(text);
  Civil time;
  if (!in.number(4, time.year) || !in.take('-') || !in.number(2, time.month) || !in.take('-') ||
      !in.number(2, time.day)) {
    return std::nullopt;
  }
  int64_t seconds_east = 0;
  if (in.take('T') || in.take('t') || in.take(' ')) {
    if (!scan_clock(in, time) || !scan_zone(in, seconds_east)) return std::nullopt;
  }
  return in.done() ? from_civil(time, seconds_east) : std::nullopt;
}

}  // namespace frozen
