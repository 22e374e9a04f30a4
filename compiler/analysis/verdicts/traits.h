// The facts of an edge, and the transfer rule of a port, under the names that users see.
#pragma once

#include <array>
#include <string_view>

#include "compiler/analysis/verdicts/properties.h"

namespace hfc {

enum class Monotonicity : uint8_t { Neither, Monotone, AntiMonotone };

// (V, O, P, T, M, @, X), and what follows from them.
struct EdgeProperties {
  bool values = false;    // V: all that it ever holds, or its final state, is determined.
  bool order = false;     // O: and so is the order of that.
  bool batching = false;  // P: and so is what each tick holds.
  TypeId type = {};       // T.
  Monotonicity monotonicity = Monotonicity::Neither;  // M: from each tick to the next.
  bool atoms = false;                                 // @: no item can be split into smaller ones.
  bool exclusive = false;                             // X: no two items of a tick overlap.

  bool deterministic = false;
  bool tainted = false;
};

// The yes-or-no ones among them, by their letters.
inline constexpr std::array<std::string_view, 6> kPropertyLetters = {"V", "O", "P", "M", "@", "X"};

// What an operator does to a property of one input, on the way to its first output.
enum class PortEffect : uint8_t { Absent, Preserves, Fixes, Loses };

struct PortProperties {
  bool associative = false;  // Blind to batching.
  bool commutative = false;  // Blind to order.
  bool idempotent = false;   // Blind to repeats.
  // In this program.
  std::array<PortEffect, kPropertyLetters.size()> effects = {};
};

class Traits {
 public:
  explicit Traits(const Properties& properties);

  EdgeProperties of(Edge edge) const;
  // Of a connected port.
  PortProperties of(Port port) const;

 private:
  const Properties& properties_;
  EdgeMap<bool> atoms_;
  EdgeMap<bool> disjoint_;
};

}  // namespace hfc
