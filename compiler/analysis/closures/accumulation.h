// A fold's step taken apart: each field of the accumulator combines, by one commutative and
// associative operation, with values that depend on the item alone.
//
//   |(n, top), x| if x > 0 { (n + 1, top.max(x)) } else { (n, top) }
//
// is a Sum of 1 in field 0 and a Max of x in field 1, both under the guard x > 0.
#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/closures/terms.h"

namespace hfc {

enum class Combiner : uint8_t {
  Keep,  // The field never changes.
  Sum,
  Product,
  Min,
  Max,
  And,
  Or,
  Xor,
  Merge,
  Insert,
  Remove,      // On a Set.
  SortedPush,  // Pushes on a Vec and sorts it.
  Fields,      // A record: see Accumulation::fields.
  Derived,     // Computed from the new values of the record's other fields.
};

struct Operand {
  TermId guard;  // It takes part only if this holds.
  TermId value;
  bool subtracted = false;
};

struct Accumulation {
  TypeId type;
  Combiner combiner = Combiner::Keep;
  std::vector<Operand> operands = {};
  std::vector<Accumulation> fields = {};
  bool nested = false;  // It combines inside an Option, or at an entry of a Map or Vec.

  bool idempotent() const;
};

// The parameters of a step.
constexpr uint32_t kAccumulator = 0;
constexpr uint32_t kItem = 1;

// Of a pure fold or reduce, keyed or not, if its step has that form. A reduce starts from an item,
// so each of its fields must have one operand: the same field of the item.
std::optional<Accumulation> find_accumulation(Terms& terms, const Node& node);

// The calls of an aggregation in the same terms: count() is a Sum of 1, and count_distinct() an
// Insert. One that no combiner describes, such as mean(), is Derived.
std::vector<Accumulation> call_accumulations(Terms& terms, const Aggregation& aggregation);

}  // namespace hfc
