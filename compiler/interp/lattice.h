// The lattices: merge, growth and atoms, each by recursion on the type.
#pragma once

#include <optional>

#include "compiler/interp/evaluator.h"

namespace hfc::interp {

// `L::new(arguments)` and `L::of(arguments)`.
Value lattice_new(TypeKind kind, const Items& arguments);
Value lattice_of(TypeKind kind, const Items& arguments);
// The UnionFind that joins the two halves of each pair.
Value classes_of(const Items& pairs);

std::optional<Value> bottom(const Types& types, TypeId type);
void merge_into(Evaluator& evaluator, TypeId type, Value& total, const Value& more);
// The least value that lifts `before` to `after`. Parts with no such value repeat whole.
Value delta(const Types& types, TypeId type, const Value& after, const Value& before);
// The parts that cannot be split further, whose merge is `value`. The bottom has none.
Items atoms(const Types& types, TypeId type, const Value& value);

}  // namespace hfc::interp
