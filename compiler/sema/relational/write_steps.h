// From the steps of a query to a pipeline.
//
// The steps keep their order, with two exceptions. A source that no equality connects to those
// before it waits for one that is connected, so that there is no needless cross join. And a
// condition that cannot fail is tested as soon as its variables have values.
#pragma once

#include <span>

#include "compiler/sema/relational/steps.h"
#include "compiler/sema/relational/sugar.h"

namespace hfc::sema {

// Gives rows that have at least the variables in `result`.
Rows write_steps(std::span<const QueryStep> steps, std::span<const Stream> sources,
                 VariableSet result, Names& names, PipelineWriter& out);

}  // namespace hfc::sema
