// What can be proved about an operator's closures from their bodies.
#pragma once

#include "format1/frozen/analysis/purity.h"
#include "format1/frozen/ir/program.h"

namespace frozen {

// For a fold, reduce or aggregate, keyed or not: whether its result is blind to the order of its
// input (commutative) and to repeats (idempotent). Float + and * count as exact. Ignores #[assume].
Laws proved_laws(const Program& program, const Node& node);

// For a stateless operator: whether it distributes over merge, so that it may be given a lattice
// value's growth instead of the whole: f(a ⊔ b) = f(a) ⊔ f(b), and no plain part of the result,
// nor whether there is one, depends on a lattice part of the item.
bool is_morphism(const Program& program, const Node& node);

}  // namespace frozen
