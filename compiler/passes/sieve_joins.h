// Keeps a chain of joins from making pairs that a later join would drop. Where a join's key comes
// from a single relation further up the chain, that relation's rows wait until the key has a match.
//
//   join (map (join %r, %s)), %t  ⇒  join (map (join %r, (sieve %s, %t))), %t
//
// Later joins go first, so that %t has been sieved itself. In a chain, each pair that is made then
// is part of some final result.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void sieve_joins(Program& program);

// Where that relation is a cycle's result, and the cycle carries some of the key (cycle_entries.h),
// this puts a sieve at the cycle's entries. The cycle then derives only what has been asked for.
void restrict_cycles(Program& program);

}  // namespace hfc
