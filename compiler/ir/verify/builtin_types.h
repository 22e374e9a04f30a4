// The types at which each built-in may be used.
#pragma once

#include <span>

#include "compiler/ir/expr.h"

namespace hfc {

// A Lambda argument counts as its parameters followed by its result.
bool builtin_accepts(const Types& types, Builtin builtin, std::span<const TypeId> arguments,
                     TypeId result);

// Whether the last argument is a Lambda of one parameter.
bool takes_lambda(Builtin builtin);

}  // namespace hfc
