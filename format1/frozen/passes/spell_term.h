// From a term back to a function of the IR.
#pragma once

#include <vector>

#include "format1/frozen/analysis/closures/terms.h"

namespace frozen {

// Adds the closure |parameters| body. The body must be spellable and read no other parameter.
// `range` is for those of its parts that have no place of their own.
FunctionId spell_term(Program& program, const Terms& terms, const std::vector<TermId>& parameters,
                      TermId body, SourceRange range);

}  // namespace frozen
