// The naive meaning of a program: the oracle for every rewrite.
#pragma once

#include "compiler/analysis/identity.h"
#include "compiler/ir/program.h"
#include "hf/host/flow.h"

namespace hfc {

// The interpreter spells out every copy of every item, so it refuses an edge with more than this.
inline constexpr size_t kMaxInterpretedItems = 30'000'000;

// A checked program, as sema made it, in the form that the runtime's tick loop drives.
// `program` must outlive the result.
hf::Definition interpret(const Program& program, size_t max_items = kMaxInterpretedItems);
// The same, with the names that a checkpoint has for its stores.
hf::Definition interpret(const Program& program, Identities names,
                         size_t max_items = kMaxInterpretedItems);

}  // namespace hfc
