// A long list that is written out, as the bytes that hf::decode() reads. A C++ compiler takes
// seconds over a thousand initialisers, and no time over one string.
#pragma once

#include <optional>
#include <string>

#include "compiler/ir/program.h"

namespace hfc::values {

// None unless it is a long list made of literals alone.
std::optional<std::string> encode_constant(const Types& types, const Expr& list);

}  // namespace hfc::values
