// Copies each component into the places that `.init` it, where its names get a prefix.
#pragma once

#include "compiler/souffle/ast.h"

namespace hfc::souffle {

// The result has no components and no instances.
Component instantiate(const Component& program);

}  // namespace hfc::souffle
