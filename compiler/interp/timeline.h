// Partially ordered times, and the two ends of a timeline region. A timeline() only collects its
// updates; the region is then evaluated from scratch at each time where anything can differ.
#pragma once

#include <functional>

#include "compiler/interp/application.h"

namespace hfc::interp {

// Whether no coordinate of `a` is greater than that of `b`.
bool at_or_before(const Value& a, const Value& b);

// Runs a timeline(). Memory::table sums the updates by (time, item), and Memory::mark holds the
// capabilities, if there is a frontier.
void collect_updates(const Application& step);

// What a timeline() with this memory holds at `time`, with counts that may be negative.
Table counts_at(const Application& step, const Memory& timeline, const Value& time);

// Time zero, and the least upper bounds of all sets of update times; earlier ones come first.
// Every other time sees the same updates as one of these.
Items times_of_interest(const Types& types, TypeId time,
                        const std::vector<const Memory*>& timelines);

// Runs a region's changes(), whose input holds `contents(t)` at each of `times`. Memory::table is
// what it has emitted so far, by (time, item).
Items timeline_changes(const Application& step, const Items& times,
                       const std::function<Items(const Value&)>& contents,
                       const std::vector<const Memory*>& region);

Items as_of(const Application& step);

}  // namespace hfc::interp
