// Runs a program in memory, interpreted or compiled, on ticks of Values.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/interp/value.h"
#include "compiler/ir/program.h"
#include "hf/host/flow.h"

namespace hfc::interp {

// The items of each input, or of each output, in one tick.
using Tick = std::vector<Items>;

// The encoded value of each param that is set. It may leave out the last ones.
using Params = std::vector<std::optional<std::string>>;

// As with --ticks: live inputs and timers end in the last tick, and tick 0 gets all the items of a
// batch input.
struct Script {
  std::vector<Tick> ticks;  // One may leave out its last inputs.
  // The clock in each tick. Where this is too short the clock stands still, at first at 0.
  std::vector<int64_t> clock = {};
  size_t max_ticks = 1000;  // Counting those that defer_tick() adds after the script.
  uint64_t max_rounds = 1000;
  uint64_t seed = 0;  // Of random().
  // Whether the flow is saved after each tick, and a new one restored from that.
  bool restarts = false;
  Params params = {};
  // How many workers it has, and how many after every other restart.
  size_t threads = 1;
  std::optional<size_t> other_threads = {};
};

struct Trace {
  std::vector<Tick> ticks;                       // Those that ran to their end.
  std::vector<std::vector<std::string>> prints;  // Likewise.
  std::vector<std::string> warnings;
  std::optional<std::string> error;  // What ended the run in the tick after those.
  bool rested = false;               // Whether it ended by itself, before max_ticks.
};

// `definition` is interpret(program), or a compiled form of `program`. It may be run many times.
Trace run_script(const Program& program, const hf::Definition& definition, const Script& script);

// A host with no input, in tick 0, for an Evaluator that calls single functions.
std::unique_ptr<hf::Host> idle_host(const Program& program, Params params = {});

// One line of --ticks: {"name": [item, ...], ...}, without the inputs that have no items.
std::string input_json(const Program& program, const Tick& tick);
std::string output_json(const Program& program, const Tick& tick);

}  // namespace hfc::interp
