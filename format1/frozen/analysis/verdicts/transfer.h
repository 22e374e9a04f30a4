// The transfer rules: for every operator, the facts of its output from those of its inputs.
#pragma once

#include <vector>

#include "format1/frozen/analysis/verdicts/facts.h"
#include "format1/frozen/analysis/verdicts/sites.h"

namespace frozen {

// What a port sees, given the facts of the edge into it: 'static is a persist().
Facts seen_by(const Node& node, size_t port, const Facts& edge);

// `inputs` are as seen_by() gives them, with kEveryFact for an open port.
Facts transfer(const Sites& sites, Edge output, const std::vector<Facts>& inputs);

}  // namespace frozen
