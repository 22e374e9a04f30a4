// How the parts of an item move while the lattice values that it was made from grow, and how each
// operator carries that from its inputs to its outputs. This is what "monotone closure" means.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/ir/program.h"

namespace hfc {

// From the strongest claim to none.
enum class Motion : uint8_t {
  Fixed,
  Distributes,  // Rises, and what a merge gives is the merge of what its halves give.
  Rises,        // A lattice grows, a bool turns true, an Option or Vec gains elements.
  Climbs,       // A number, time or text never falls; a Set gains members.
  Sinks,        // A number, time or text never rises.
  Wanders,
};

// What a trend follows. A cycle may rely on lattices alone, since only they can be merged.
enum class Follows : bool { Lattices, PlainValuesToo };

struct Trend {
  Motion motion = Motion::Fixed;
  // One for each of Type::parts, of a record, enum, Option or Vec; `motion` is then that of its
  // variant or length. With none, `motion` goes for the whole value.
  std::vector<Trend> parts = {};

  Trend part(size_t index) const;
  Motion worst() const;
  bool fixed() const { return worst() == Motion::Fixed; }
  friend bool operator==(const Trend&, const Trend&) = default;
};

Trend composite(std::vector<Trend> parts, Motion own = Motion::Fixed);
// What can be said of a value that follows either.
Trend weakest(const Trend& a, const Trend& b);
// Every lattice in the type, looking through records, moves so.
Trend lattice_parts(const Types& types, TypeId type, Motion motion);
// Whether only such lattices move, so that merging an item's versions gives its latest.
bool only_lattices_rise(const Types& types, TypeId type, const Trend& trend);

struct TrendStep {
  Trend output;
  Motion presence = Motion::Fixed;  // Of whether an item comes out at all.
  // If either wanders, what the operator does wrong, and the expression to blame.
  std::string_view fault = {};
  SourceRange culprit = {};
};

// For an operator that a cycle may pass: its output `port`, given a trend for each input.
// #[assume(monotone)] is honoured.
TrendStep carry_trend(const Program& program, const Node& node, const std::vector<Trend>& inputs,
                      uint32_t port, Follows follows = Follows::Lattices);

// How the result of a fold, reduce or aggregate moves as more rows are added to its group.
Trend reduced_trend(const Program& program, const Node& node, Follows follows);

}  // namespace hfc
