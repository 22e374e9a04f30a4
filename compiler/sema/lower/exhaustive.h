// Whether patterns cover every value of a type: Maranget's algorithm, with ranges.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/expr.h"
#include "compiler/sema/reporter.h"

namespace hfc::sema {

// A value that none of the patterns matches, written as a pattern; nothing if there is none.
std::optional<std::string> uncovered_value(const Types& types, TypeId type,
                                           const std::vector<const Pattern*>& patterns,
                                           Reporter& reporter, SourceRange at);

}  // namespace hfc::sema
