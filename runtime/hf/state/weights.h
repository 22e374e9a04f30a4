// What travels beside an item: nothing on an edge of items or Δ+, and a difference on one of Δ±.
#pragma once

#include "hf/values/error.h"
#include "hf/values/tuple.h"

namespace hf {

struct One {
  HF_FIELDS()
};

// Inside a cycle with deletions. A fact's rank is above that of a derivation that supports it, and
// a derivation's is the greatest among its facts, so support never runs in a circle.
struct Ranked {
  i64 diff;
  u64 rank;
  HF_FIELDS(diff, rank)
};

// A cycle, like a join, takes a tick's deletions before its insertions. Each item that then arises
// is in the old result or the new, so no closure sees one that never exists.
enum class Phase : u8 { Delete, Insert };
inline constexpr Phase kPhases[] = {Phase::Delete, Phase::Insert};

inline i64 add_counts(i64 a, i64 b, Site site) {
  i64 sum;
  if (__builtin_add_overflow(a, b, &sum)) fail(site, "overflow in the count of an item");
  return sum;
}

inline i64 subtract_counts(i64 a, i64 b, Site site) {
  i64 difference;
  if (__builtin_sub_overflow(a, b, &difference)) fail(site, "overflow in the count of an item");
  return difference;
}

// The weight of a pair.
inline One times(One, One, Site) { return {}; }
inline i64 times(One, i64 b, Site) { return b; }
inline i64 times(i64 a, One, Site) { return a; }
inline i64 times(i64 a, i64 b, Site site) {
  i64 product;
  if (__builtin_mul_overflow(a, b, &product)) fail(site, "overflow in the count of a pair");
  return product;
}
inline Ranked times(Ranked a, One, Site) { return a; }
inline Ranked times(Ranked a, i64 b, Site site) { return {times(a.diff, b, site), a.rank}; }
inline Ranked times(i64 a, Ranked b, Site site) { return times(b, a, site); }
inline Ranked times(Ranked a, Ranked b, Site site) {
  return {times(a.diff, b.diff, site), a.rank > b.rank ? a.rank : b.rank};
}

// For the parameter `Distinct`.
inline constexpr bool kSet = true;
inline constexpr bool kMultiset = false;

// How often an item is there, given the sum of its differences.
template <bool Distinct>
constexpr i64 visible(i64 sum) {
  return sum <= 0 ? 0 : Distinct ? 1 : sum;
}

}  // namespace hf
