// Spells each operator in terms of a smaller core, so that later passes have fewer cases.
// Afterwards no operator with the trait kSugar is left, and items are looked at as flat columns
// (ir/columns.h).
//
//   op<'static> %1        ⇒  op (persist %1), unless 'static is the operator's own memory
//   join %1, %2           ⇒  equijoin (unique %1), (unique %2), and likewise the other joins
//   anti_join %1, %2      ⇒  equijoin %1, not %2; on a timeline, not (unique %2)
//   map(|(a, b)| (b, a))  ⇒  project(1, 0), and unzip is two of those
//   tumbling(w, ...)      ⇒  hopping(w, w, ...)
//   delta_to_atoms %1     ⇒  atoms (delta %1)
//   inspect in a cycle    ⇒  a for_each beside it, which sees only settled items
//
// tee and identity go, and each input is read by one source.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void desugar(Program& program);

// These three rewrite one node, also of a program whose deliveries are chosen.

// Makes an equijoin of a join or negation as written. A set join's ports become `distinct`.
void spell_join(Program& program, NodeId id);
// Makes a project of a map that only rearranges, and gives whether it was one.
bool spell_projection(Program& program, NodeId id);
// Makes the unzip give its first halves, and a new node its second ones.
void spell_unzip(Program& program, NodeId id);

}  // namespace hfc
