// What each step takes and gives. The planner, the verifier and code generation all go by this.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::plan {

struct Signature {
  // The values whose columns are the step's `in` and `out`, one after another.
  std::vector<TypeId> takes = {};
  std::vector<TypeId> gives = {};
  Weight weight = {};  // Of the rows that go on.
  bool ends = false;   // No row goes on.
};

// For a step that comes after the first `position` of the path. Throws PlanError if it does not fit
// its operands, or the weight that reaches it. The step's `out` is not looked at.
Signature signature(const Plan& plan, const Dataflow& flow, const Path& path, size_t position,
                    const Step& step);

// The weight of the rows that reach that position.
inline Weight weight_before(const Path& path, size_t position) {
  return position == 0 ? path.weight : path.steps[position - 1].weight;
}

// The types of the columns of several values.
std::vector<TypeId> column_types(const Types& types, const std::vector<TypeId>& values);

}  // namespace hfc::plan
