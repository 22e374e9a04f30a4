// The transfer rules: for every operator, the facts of its output from those of its inputs.
#pragma once

#include <vector>

#include "compiler/analysis/verdicts/facts.h"
#include "compiler/analysis/verdicts/summaries.h"

namespace hfc {

// What a port sees, given the facts of the edge into it: 'static is a persist().
EdgeFacts seen_by(const Node& node, size_t port, const EdgeFacts& edge);

// `inputs` are as seen_by() gives them, with kEveryFact for an open port.
EdgeFacts transfer(const Summaries& summaries, Edge output, const std::vector<EdgeFacts>& inputs);

}  // namespace hfc
