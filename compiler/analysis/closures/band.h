// The inequalities between a join's two inputs that an ordered index can serve.
//
// Each row stands for an interval, and a pair can pass the join's conditions only if each row's
// low end is at most the other's high end. `start <= t && t < end` makes (start, end) of one
// input's rows, and (t, t) of the other's.
#pragma once

#include <optional>

#include "compiler/analysis/closures/conditions.h"

namespace hfc {

struct Band {
  // For each input, terms over its own columns, or none. They may fail, which means no bound.
  TermId low[2] = {}, high[2] = {};
  // For each input: whether the conditions use its columns in one inequality and nowhere else, and
  // there is no other. A change of its row then matters only to rows between the two bounds.
  bool is_threshold[2] = {};
};

inline constexpr uint32_t kInBothInputs = 2;

// Parameter n is a column of the input `input_of[n]`.
std::optional<Band> find_band(Terms& terms, const std::vector<TermId>& conditions,
                              const Columns& input_of);

}  // namespace hfc
