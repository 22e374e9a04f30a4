// Operators that differ only in whether they have a key, or in how they treat duplicates.
#pragma once

#include "format1/frozen/ir/operators.h"

namespace frozen {

constexpr bool is_cross_join(Op op) { return op == Op::CrossJoin || op == Op::CrossJoinMultiset; }
constexpr bool is_set_join(Op op) { return op == Op::Join || op == Op::CrossJoin; }
constexpr bool is_join(Op op) {
  return op == Op::Join || op == Op::JoinMultiset || is_cross_join(op);
}
constexpr bool is_negation(Op op) { return op == Op::Difference || op == Op::AntiJoin; }
constexpr bool is_merge(Op op) { return op == Op::LatticeMerge || op == Op::LatticeMergeKeyed; }
constexpr bool is_grow(Op op) { return op == Op::Grow || op == Op::GrowKeyed; }
constexpr bool is_aggregate(Op op) { return op == Op::Aggregate || op == Op::AggregateKeyed; }

constexpr bool is_keyed_reduction(Op op) {
  return op == Op::FoldKeyed || op == Op::ReduceKeyed || op == Op::AggregateKeyed ||
         op == Op::LatticeMergeKeyed;
}
// Gives one item for all of its input, or for each key.
constexpr bool is_reduction(Op op) {
  return op == Op::Fold || op == Op::Reduce || op == Op::Aggregate || op == Op::LatticeMerge ||
         is_keyed_reduction(op);
}

// Whether the items on its first port are (key, value) pairs.
constexpr bool is_keyed(Op op) {
  return is_keyed_reduction(op) || op == Op::Join || op == Op::JoinMultiset || op == Op::AntiJoin ||
         op == Op::GrowKeyed || op == Op::ScanKeyed || op == Op::Upsert;
}

// Its results for a prefix of its input are a prefix of its results.
constexpr bool is_running(Op op) {
  return op == Op::Enumerate || op == Op::Scan || op == Op::ScanKeyed || op == Op::Rolling;
}

}  // namespace frozen
