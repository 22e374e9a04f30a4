// Random placements, run over an in-memory network that repeats, delays and reorders messages, and
// whose workers crash and are taken over.
#pragma once

#include "compiler/parts/split.h"
#include "tests/random/subject.h"

namespace hfc::random {

enum class Parts : uint8_t { None, Sealed, Uncoordinated };

// Puts most operators in one of a few parts. The same program gets the same placement.
Program placed_at_random(Program program);

// As compare_runs(), for a definition with a wiring. Under Parts::Uncoordinated, outputs are held
// only to their verdicts.
std::string compare_on_network(const Subject& subject, const hf::Definition& compiled, Parts parts);

}  // namespace hfc::random
