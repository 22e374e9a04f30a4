// How the values of one group become its result, in C++.
#pragma once

#include <string>

#include "compiler/codegen/spelling.h"

namespace hfc::codegen {

// Pieces of C++ over a variable `state`.
struct Reducer {
  std::string state_type;  // All zeros by default; plain data, a value, or a record of those.
  std::string start;       // Statements that set up a new group's state.
  // Statements that take in `value`. For one that only adds, `first` says whether the group is new;
  // one that retracts has an i64 `weight` instead.
  std::string add;
  std::string result;  // An expression of the store's result type; for a scan, also of `value`.
  // For one that retracts: a condition, whether the group has any rows.
  std::string has_rows = {};
  // If the groups report: a lambda from the state to an Option of the result, which is None for a
  // group that is gone.
  std::string result_of = {};
};

// For Groups or an Accumulator. Call it once: it defines what the pieces need.
Reducer spell_reducer(Spelling& spelling, StoreId id);

}  // namespace hfc::codegen
