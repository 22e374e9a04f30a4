// Plays the network, the clock and the faults against a program's nodes.
#pragma once

#include <optional>

#include "compiler/simulate/dice.h"
#include "compiler/simulate/nodes/world.h"

namespace hfc::simulation {

struct Played {
  Story story;
  std::optional<Violation> violation = {};
  size_t ticks = 0;
};

// One random run. Each of the `inputs` goes to some node, in their order, and those of a batch to
// all.
Played explore(const Setting& setting, const std::vector<Received>& inputs, Dice& dice);

// Does what it can of a story. If that has a Calm, a fair network takes over from there.
Played replay(World& world, const Story& story);

// A short story with the same kind of violation.
Played shrink(const Setting& setting, Played found);

}  // namespace hfc::simulation
