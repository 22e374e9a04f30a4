// Terms seen as columns (ir/columns.h): which columns a term has, and which of a parameter's it
// copies or reads.
#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/closures/terms.h"
#include "compiler/ir/columns.h"

namespace hfc {

// One term for each column.
std::vector<TermId> split_columns(Terms& terms, TermId term);

struct ParameterPart {
  uint32_t parameter;
  Columns columns;
};
// If the term is a parameter, or a field of one at any depth.
std::optional<ParameterPart> as_parameter_part(const Terms& terms, TermId term);

// Those of the term's only parameter that it reads, in no order and perhaps repeated.
Columns columns_read(const Terms& terms, TermId term);

// Those of its only parameter that can be told from its value, as from `(Reverse(t.1), Some(t.0))`.
Columns columns_held(const Terms& terms, TermId term);

// For each column of the term, the column of its only parameter that it copies, if it does.
std::vector<std::optional<uint32_t>> columns_copied(Terms& terms, TermId term);

}  // namespace hfc
