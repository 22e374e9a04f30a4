// Where each operator of a delivered program runs, and how items get from one place to another.
//
// An operator is sharded over its part's instances if no instance needs the items of another. The
// rest run on instance 0 of their part, which has the others work with it on cycles and windows.
// Whatever touches the outside runs in `main`, so every other instance is a pure function of what
// it is sent, and can be replayed.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/analysis/graph.h"
#include "compiler/plan/plan.h"

namespace hfc {

using plan::Metadata;
using plan::Route;

struct Home {
  Id<Part> part = {};  // None for `main`.
  bool sharded = false;
  uint32_t stage = 0;  // Each edge between instances leads to a higher stage.

  friend auto operator<=>(const Home&, const Home&) = default;
};

struct Crossing {
  Route route = Route::Stay;
  Columns key = {};  // For ByKey.
  Metadata metadata = Metadata::Numbers;
  bool sealed = true;

  friend auto operator<=>(const Crossing&, const Crossing&) = default;
};

struct Placement {
  NodeMap<Home> homes;
  NodeMap<std::string> reasons;  // Why a node is not on all instances of the part that it is in.
  NodeMap<std::vector<Crossing>> ports;
  NodeMap<bool> teamed;  // Its home is instance 0, which shares its keys out among all.
};

// The ports that do not wait for a seal, and what they need instead.
using UnsealedPorts = std::map<Port, Metadata>;

// `whole` is the program's plan for one process, whose stores say which items must meet.
Placement place_operators(const Program& program, const plan::Dataflow& whole,
                          const UnsealedPorts& unsealed);

}  // namespace hfc
