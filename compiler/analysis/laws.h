// What can be proved about an operator's closures from their bodies.
#pragma once

#include "compiler/analysis/purity.h"
#include "compiler/ir/program.h"

namespace hfc {

// For a fold, reduce or aggregate, keyed or not: whether its result is blind to the order of its
// input (commutative) and to repeats (idempotent). Float + and * count as exact. Ignores #[assume].
Laws proved_laws(const Program& program, const Node& node);

// For a stateless operator: whether it distributes over merge, so that it may be given a lattice
// value's growth instead of the whole: f(a ⊔ b) = f(a) ⊔ f(b), and no plain part of the result,
// nor whether there is one, depends on a lattice part of the item.
bool is_morphism(const Program& program, const Node& node);

// Whether a reduction that takes Δ± can undo a row in its accumulators. If not, it keeps each
// group's rows, and goes over them again when the group changes.
bool can_retract(const Node& reduction);

}  // namespace hfc
