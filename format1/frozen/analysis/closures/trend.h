// How the parts of an item move while the lattice values that it was made from grow, and how each
// operator carries that from its inputs to its outputs. This is what "monotone closure" means.
#pragma once

#include <string_view>
#include <vector>

#include "format1/frozen/ir/program.h"

namespace frozen {

// From the strongest claim to none.
enum class Motion : uint8_t {
  Fixed,
  Distributes,  // Rises, and what a merge gives is the merge of what its halves give.
  Rises,        // A lattice grows, a bool turns true, an Option or Vec gains elements.
  Wanders,
};

struct Trend {
  Motion motion = Motion::Fixed;
  // One for each of Type::parts, of a record, enum, Option or Vec; `motion` is then that of its
  // variant or length. With none, `motion` goes for the whole value.
  std::vector<Trend> parts = {};

  Trend part(size_t index) const { return parts.empty() ? Trend{motion} : parts[index]; }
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
                      uint32_t port);

}  // namespace frozen
