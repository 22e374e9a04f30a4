// Rows and the conditions on them, as terms.
#pragma once

#include "compiler/analysis/closures/terms.h"

namespace hfc {

// A row as a term for each column, and back.
std::vector<TermId> column_terms(Terms& terms, TermId row);
TermId row_term(Terms& terms, TypeId type, const std::vector<TermId>& columns);

// A row whose column n is parameter n.
TermId row_of_parameters(Terms& terms, TypeId type);
// The numbers of the parameters that a term reads, in order. There may be any number.
Columns parameters_of(const Terms& terms, TermId term);

// Conditions that all hold exactly if this one does. An equality of records gives one for each
// column, and a comparison is one of Eq, Lt and Le if it can be.
std::vector<TermId> conjuncts(Terms& terms, TermId condition);

// Whether the term can be evaluated on any row, also one that never gets as far as its closure.
bool is_harmless(const Terms& terms, TermId term);

// Whether it is or has a term of this kind.
bool has_kind(const Terms& terms, TermId term, TermKind kind);

}  // namespace hfc
