// All that happens to the nodes in one run: enough to repeat it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hf/host/flow.h"

namespace hfc::simulation {

struct Faults {
  bool loss = false, repeat = false, partition = false, crash = false;

  bool loses_messages() const { return loss || partition; }
};

inline constexpr std::pair<const char*, bool Faults::*> kFaults[] = {
    {"loss", &Faults::loss},
    {"repeat", &Faults::repeat},
    {"partition", &Faults::partition},
    {"crash", &Faults::crash}};

// The nodes' program and its checks, compiled or interpreted, and what they are run with.
struct Setting {
  hf::Definition node, checks;
  size_t first_probe = 0;
  std::vector<bool> probe_is_state = {}, claim_is_state = {};  // See SplitChecks.
  std::vector<std::string> names = {};
  std::vector<std::optional<std::string>> params = {};
  Faults faults = {};
  bool is_compiled = false;
};

// A message, or an item from outside.
struct Received {
  static constexpr uint32_t kOutside = UINT32_MAX;

  uint32_t from = kOutside, input = 0;
  std::string bytes = {};  // Of a message, without the name of a node.

  friend bool operator==(const Received&, const Received&) = default;
};

struct Event {
  enum class Kind : uint8_t {
    Tick,
    Crash,
    Restart,  // With a tick.
    Calm,     // The faults stop, and the inputs end.
  };

  Kind kind = Kind::Tick;
  uint32_t node = 0;
  int64_t time = 0;   // Since the start.
  uint32_t seed = 0;  // Of random() in the tick.
  std::vector<Received> arrivals = {};
};

// It starts with each node's first tick.
using Story = std::vector<Event>;

}  // namespace hfc::simulation
