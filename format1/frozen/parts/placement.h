// Where each operator of a delivered program runs, and how items get from one place to another.
//
// An operator is sharded over its part's instances if no instance needs the items of another. The
// rest run on instance 0 of their part. Whatever touches the outside runs in `main`, so every other
// instance is a pure function of what it is sent, and can be replayed.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "format1/frozen/analysis/graph.h"

namespace frozen {

// As hf::Route and hf::Metadata, in hf/host/parts.h.
enum class Route : uint8_t { Gather, Deal, ByKey, Stay };
enum class Metadata : uint8_t { None, Numbers, Positions };

struct Home {
  Id<Part> part = {};  // None for `main`.
  bool sharded = false;
  uint32_t stage = 0;  // Each edge between instances leads to a higher stage.

  friend auto operator<=>(const Home&, const Home&) = default;
};

struct Crossing {
  Route route = Route::Stay;
  ShardKey key = ShardKey::None;
  Metadata metadata = Metadata::Numbers;
  bool sealed = true;

  friend auto operator<=>(const Crossing&, const Crossing&) = default;
};

struct Placement {
  NodeMap<Home> homes;
  NodeMap<std::string> reasons;  // Why a node is not on all instances of the part that it is in.
  NodeMap<std::vector<Crossing>> ports;
};

// The ports that do not wait for a seal, and what they need instead.
using UnsealedPorts = std::map<Port, Metadata>;

Placement place_operators(const Program& program, const UnsealedPorts& unsealed);

}  // namespace frozen
