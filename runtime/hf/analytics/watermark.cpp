#include "hf/analytics/watermark.h"

namespace hf {

i64 checked_span(Duration span, Site site) {
  if (span.nanos <= 0) fail(site, "a window's width, step or gap must be positive");
  return span.nanos;
}

i64 checked_lateness(Duration lateness, Site site) {
  if (lateness.nanos < 0) fail(site, "a window's lateness must not be negative");
  return lateness.nanos;
}

void check_window(i128 start, i128 end, Site site) {
  if (start < INT64_MIN || end > INT64_MAX) fail(site, "overflow in a window's start or end");
}

void warn_of_late_rows(Host& host, u64 count, Site site) {
  if (count == 0) return;
  host.warn(site, std::to_string(count) + (count == 1 ? " late row" : " late rows") +
                      " missed a window that had closed; read them from [late]");
}

}  // namespace hf
