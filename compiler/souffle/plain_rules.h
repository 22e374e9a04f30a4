// Rewrites a program's clauses until each is close to a rule of hf.
#pragma once

#include "compiler/souffle/ast.h"

namespace hfc::souffle {

// Afterwards each body is a conjunction of literals, and all its variables get values. An atom's
// arguments are variables, blanks, or terms with no blank. A `range` is only the right side of an
// equality.
void make_rules_plain(Component& program);

}  // namespace hfc::souffle
