#include "hf/values/arithmetic.h"

#include "hf/values/text.h"

namespace hf {

void fail_overflow(Site site, const char* type) {
  fail(site, std::string("overflow: the result does not fit in ") + type);
}

void fail_division(Site site, bool by_zero, const char* type) {
  if (by_zero) fail(site, "division by zero");
  fail_overflow(site, type);
}

void fail_cast(Site site, i128 value, const char* type) {
  const std::string number =
      value < 0 ? std::to_string(static_cast<i64>(value)) : std::to_string(static_cast<u64>(value));
  fail(site, number + " is out of range for a cast to " + type);
}

void fail_cast(Site site, f64 value, const char* type) {
  fail(site, text::of_float(value) + " is out of range for a cast to " + type);
}

i64 weekday(Timestamp time) { return text::to_civil(time.nanos).weekday; }
i64 day(Timestamp time) { return text::to_civil(time.nanos).day; }
i64 month(Timestamp time) { return text::to_civil(time.nanos).month; }
i64 year(Timestamp time) { return text::to_civil(time.nanos).year; }

}  // namespace hf
