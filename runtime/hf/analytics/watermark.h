// What all windows share: the watermark, and what becomes of rows that are behind it.
#pragma once

#include "hf/host/flow.h"
#include "hf/values/error.h"
#include "hf/values/scalars.h"

namespace hf {

// Times in windows are 128 bits wide, so that adding a width or taking off a lateness cannot wrap.
inline constexpr i128 kBeforeAllTime = -(i128{1} << 100);
inline constexpr i128 kAfterAllTime = i128{1} << 100;

// A window's width, step or gap; and its lateness. They fail on values that make no sense.
i64 checked_span(Duration span, Site site);
i64 checked_lateness(Duration lateness, Site site);
// Fails if a Timestamp cannot hold both.
void check_window(i128 start, i128 end, Site site);

// For a window whose [late] port nobody reads.
void warn_of_late_rows(Host& host, u64 count, Site site);

}  // namespace hf
