// What a program's state is made from, and so whether an upgrade can make it again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "compiler/analysis/graph.h"
#include "compiler/ir/program.h"

namespace hfc {

// From the hardest to make again to the easiest.
enum class Derives : uint8_t {
  FromHistory,         // From what came when, or from inputs that are no tables.
  FromUnloggedTables,  // From the current rows of tables, of which one is #[no_history].
  FromTables,          // A new flow that gets their rows in one tick comes to the same state.
};

// For a program as written, or after its passes.
class Derivation {
 public:
  explicit Derivation(const Program& program);

  // Of what a node keeps: of all its ports, or of one.
  Derives of_state(NodeId node, std::optional<size_t> port = std::nullopt) const;
  // Of what the items that reach a sink add up to.
  Derives of_sink(NodeId sink) const;

 private:
  // What an edge means. A cycle starts as Unknown.
  enum class Meaning : uint8_t {
    Other,
    Changes,   // How a current state differs from the tick before.
    Arrivals,  // Over all ticks, a function of the tables' rows.
    Current,   // In each tick, a function of the tables' rows.
    Unknown,
  };
  struct Fact {
    Meaning meaning = Meaning::Unknown;
    bool is_logged = true;

    friend bool operator==(Fact, Fact) = default;
  };

  static Fact both(Fact a, Fact b);
  Fact at_port(const Node& node, size_t port) const;
  Fact at_ports(const Node& node) const;
  Fact given_by(const Node& node) const;
  Meaning meaning_after(const Node& node, Meaning in) const;

  const Program& program_;
  Graph graph_;
  NodeMap<Fact> facts_;  // Of all of a node's outputs.
};

}  // namespace hfc
