// One way in which a network might deliver a workload: cut into ticks, shuffled unless an input is
// #[ordered], and with repeats if it is #[at_least_once].
#pragma once

#include <string>
#include <vector>

#include "compiler/interp/script.h"
#include "compiler/simulate/invent.h"

namespace hfc::simulation {

struct Arrival {
  size_t input;
  size_t item;  // Its position in the workload.

  friend auto operator<=>(Arrival, Arrival) = default;
};

struct Timing {
  std::vector<std::vector<Arrival>> ticks;  // Never empty. Batch inputs are all in the first.
  int64_t tick_nanos = 0;                   // How fast the clock runs; 0 if nothing reads it.
  uint64_t seed = 0;                        // Of random().
};

class Network {
 public:
  explicit Network(const Program& program);

  // Everything at once, in its order.
  Timing at_once(const Workload& workload) const;
  Timing at_random(const Workload& workload, Dice& dice) const;

 private:
  std::vector<Arrival> sequence(size_t input, size_t items, Dice& dice) const;

  const Program& program_;
  std::vector<bool> is_batch_;
  int64_t period_ = 0;  // A span of time that matters to the program, if it reads the clock.
};

interp::Script script_of(const Workload& workload, const Timing& timing);

// The text of a file for --ticks.
std::string tick_file(const Program& program, const interp::Script& script);

}  // namespace hfc::simulation
