// Common questions about an operator, answered from the table.
#pragma once

#include "compiler/ir/operators.h"

namespace hfc {

// Whether the items on its first port are (key, value) pairs.
inline bool is_keyed(Op op) { return info(op).has(kKeyed); }

// These four are about joins as written.
inline bool is_negation(Op op) { return info(op).has(kNegates); }
inline bool is_join(Op op) {
  return family(op) == Family::Join && info(op).has(kSugar) && !is_negation(op);
}
inline bool is_set_join(Op op) { return info(op).has(kSetInputs); }
inline bool is_cross_join(Op op) { return is_join(op) && !is_keyed(op); }

inline bool is_reduction(Op op) { return family(op) == Family::Reduction; }
inline bool is_keyed_reduction(Op op) { return is_reduction(op) && is_keyed(op); }
inline bool is_merge(Op op) { return info(op).has(kMerges); }
inline bool is_aggregate(Op op) { return op == Op::Aggregate || op == Op::AggregateKeyed; }
inline bool is_grow(Op op) { return family(op) == Family::Grow; }
inline bool is_running(Op op) { return family(op) == Family::Running; }

}  // namespace hfc
