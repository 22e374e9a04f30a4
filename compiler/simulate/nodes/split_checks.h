// Cuts a program in two: what each node runs, and its checks, which run once for all nodes.
#pragma once

#include <vector>

#include "compiler/ir/program.h"

namespace hfc::simulation {

// The checks' input i is fed by the nodes' output `first_probe + i`.
struct SplitChecks {
  Program node, checks;
  size_t first_probe = 0;
  // For each input and each output of the checks: whether it holds a state, and not events.
  std::vector<bool> probe_is_state = {}, claim_is_state = {};
};

SplitChecks split_checks(const Program& program);

}  // namespace hfc::simulation
