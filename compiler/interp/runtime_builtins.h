// The builtins on dates, zones, patterns and Json. What they mean is the runtime's to say, as it is
// for the formats, so these only convert the arguments and the result.
#pragma once

#include <optional>

#include "compiler/interp/builtins.h"

namespace hfc::interp {

// Nothing, if it is none of those.
std::optional<Value> apply_runtime_builtin(const BuiltinCall& call);

}  // namespace hfc::interp
