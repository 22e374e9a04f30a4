// What can be known of an edge whatever the timing.
//
// Two runs get the same input, cut into ticks differently. In each, an edge is a series of
// collections, one for each tick. A fact picks two collections from those series, and says how
// alike they must be. The verdicts, and every property that `explain` shows, are read off these.
#pragma once

#include <cstdint>

#include "compiler/analysis/verdicts/horizons.h"

namespace hfc {

// How alike two collections are, as bits.
using Likeness = uint8_t;
enum LikenessBit : Likeness {
  kMerge = 1,       // Merging the lattices in items that are otherwise equal gives the same.
  kCover = 2,       // Each item of one is at or below an item of the other, by the edge's Trend.
  kPlainCover = 4,  // Likewise, by the Trend in which counts, maxima and minima also move one way.
  kSet = 8,         // The same but for order and repeats.
  kFirsts = 16,     // The same but for repeats: first occurrences come in the same order.
  kCombined = 32,   // Combining the partial results of each group gives the same; see partials.h.
  kBag = 64,        // The same but for order.
  kSequence = 128,  // The same.
};

// The bits with all that they imply.
constexpr Likeness kUnlike = 0;
constexpr Likeness kAsSets = kMerge | kCover | kPlainCover | kSet;
constexpr Likeness kSameExceptRepeats = kAsSets | kFirsts;
constexpr Likeness kAsBags = kAsSets | kCombined | kBag;
constexpr Likeness kIdentical = kAsBags | kFirsts | kSequence;

constexpr bool has(Likeness likeness, LikenessBit bit) { return (likeness & bit) != 0; }

// In which ticks an edge can hold items: just the one in which a Horizon is reached, or else:
constexpr Horizon kNoTick = UINT32_MAX;
constexpr Horizon kAnyTick = UINT32_MAX - 1;

// As made, this knows nothing.
struct EdgeFacts {
  // Between two runs:
  Likeness always = kUnlike;  // Any tick of one and any tick of the other.
  Likeness each = kUnlike;    // Their ticks of the same number.
  Likeness total = kUnlike;   // All their ticks put together; complete at the edge's horizon.
  Likeness last = kUnlike;    // Any ticks from the edge's horizon on.
  // If items end in a difference: what `total` would be after an integrate(), and whether the
  // differences add up the same in the end.
  Likeness sums = kUnlike;
  bool net = false;
  bool reports = false;  // It tells what is new on an edge that ends the same.

  // Within one run:
  Likeness grows = kUnlike;    // A tick, and a part (for orders: a prefix) of the next.
  Likeness shrinks = kUnlike;  // A tick, and a part of the one before.
  Horizon moment = kAnyTick;
  bool driven = false;  // It holds items only in ticks that every run reaches.
  bool framed = false;  // It is on a timeline that has a frontier.

  friend bool operator==(const EdgeFacts&, const EdgeFacts&) = default;
};

// What is true of an edge that never holds anything: where cycles start from.
constexpr EdgeFacts kEveryFact = {.always = kIdentical,
                                  .each = kIdentical,
                                  .total = kIdentical,
                                  .last = kIdentical,
                                  .sums = kIdentical,
                                  .net = true,
                                  .reports = true,
                                  .grows = kIdentical,
                                  .shrinks = kIdentical,
                                  .moment = kNoTick,
                                  .driven = true,
                                  .framed = true};

// What holds of both.
EdgeFacts common(const EdgeFacts& a, const EdgeFacts& b);

Verdict verdict_of(const EdgeFacts& facts);

// Whether timing has changed the items for good.
inline bool is_tainted(const EdgeFacts& facts) {
  return verdict_of(facts) == Verdict::Inconsistent && !has(facts.each, kSet);
}

// Whether no part of them is left untouched either, so that nothing downstream can be right.
inline bool is_lost(const EdgeFacts& facts) {
  return is_tainted(facts) && (facts.total | facts.last | facts.sums) == kUnlike;
}

}  // namespace hfc
