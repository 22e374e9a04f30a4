// Makes two runs that differ as small as it can while they still do.
#pragma once

#include <array>
#include <functional>

#include "compiler/simulate/timing.h"

namespace hfc::simulation {

using TimingPair = std::array<Timing, 2>;

// Drops items from both runs and repeats from either, joins ticks, and undoes shuffling. Each step
// leaves two timings that the network could have chosen for one workload.
TimingPair shrink(TimingPair runs, const std::function<bool(const TimingPair&)>& still_differ);

}  // namespace hfc::simulation
