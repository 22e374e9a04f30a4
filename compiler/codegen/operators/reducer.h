// How the rows of one group become its result, whatever keeps the groups.
#pragma once

#include <string>

#include "compiler/analysis/replaying.h"
#include "compiler/codegen/node_emitter.h"

namespace hfc {

// Pieces of C++ over a variable `state`.
struct Reducer {
  std::string state_type;  // All zeros by default; plain data, a value, or a record of those.
  std::string start;       // Statements that set up a new group's state.
  // Statements that take in the row `value`. For one that only adds, `first` says whether the group
  // is new; one that retracts has an i64 `weight` instead.
  std::string add;
  std::string result;  // An expression of the operator's result type.
  // For one that retracts: a condition, whether the group has any rows.
  std::string has_rows = {};
};

// For a fold, reduce, merge or aggregate that only adds rows.
Reducer reducer_for(NodeEmitter& e);

// For Node::aggregation. One that retracts needs can_retract(), and may rely on no row's count
// ever being negative.
Reducer aggregate_reducer(NodeEmitter& e, bool retracts);

// For any reduction, under Δ±. One that cannot retract keeps the rows, and goes over them again.
Reducer retracting_reducer(NodeEmitter& e, std::string_view value_type,
                           std::string_view result_type);

// Defines a lambda from the state to an Option of the result, which is None for a group that is
// gone, and gives an expression for it.
std::string define_result(NodeEmitter& e, const Reducer& reducer, std::string_view result_type);

}  // namespace hfc
