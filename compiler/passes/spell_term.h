// From a term back to a function of the IR.
#pragma once

#include <vector>

#include "compiler/analysis/closures/terms.h"

namespace hfc {

// Adds the closure |parameters| body. The body must be spellable and read no other parameter.
// `range` is for those of its parts that have no place of their own.
FunctionId spell_term(Program& program, const Terms& terms, const std::vector<TermId>& parameters,
                      TermId body, SourceRange range);

// Adds a closure of one row. The body's parameter n stands for the row's column `columns[n]`.
FunctionId spell_over_row(Program& program, Terms& terms, TypeId row, TermId body,
                          const std::map<uint32_t, uint32_t>& columns, SourceRange range);

}  // namespace hfc
