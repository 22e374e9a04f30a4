// What a closure does with the columns of its item (ir/columns.h).
#pragma once

#include <optional>

#include "compiler/ir/program.h"

namespace hfc {

// If a function of one parameter only rearranges it: the column that each of its result's copies.
std::optional<Columns> projection_of(const Program& program, FunctionId function);

// Whether calling it might be a run-time error, or do anything but give its result.
bool can_fail(const Program& program, FunctionId function);

}  // namespace hfc
