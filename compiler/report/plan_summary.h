// What a plan does for each operator, in words.
#pragma once

#include <string>

#include "compiler/analysis/graph.h"
#include "compiler/plan/plan.h"

namespace hfc {

struct OperatorSummary {
  std::string state;                       // Empty if nothing outlives a block of rows.
  plan::Cost cost = plan::Cost::Constant;  // Of its dearest step.
  std::string growth = {};                 // Why that follows what is stored, if it does.
};

// For a program whose deliveries are chosen. For any other, all are empty.
NodeMap<OperatorSummary> summarize_plan(const Program& program);

// "all rows, by key".
std::string describe(const plan::Store& store);

}  // namespace hfc
