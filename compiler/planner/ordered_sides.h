// Whether a join of two inputs finds its rows by an inequality among its conditions.
#pragma once

#include <array>

#include "compiler/planner/operator_planner.h"

namespace hfc::planner {

// Gives both stores their intervals, if that pays: where there is no key, where the conditions
// bound a row from both sides, or where one input is a threshold that moves. A join on a key with
// one more inequality mostly gives as many rows as it looks at, and is better left to threads.
void order_by_conditions(OperatorPlanner& p, std::array<plan::Store, 2>& sides);

}  // namespace hfc::planner
