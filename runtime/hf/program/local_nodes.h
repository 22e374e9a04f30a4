// --peers N: runs so many nodes on loopback, each a process, and labels their lines.
#pragma once

#include <string>
#include <vector>

#include "hf/host/flow.h"
#include "hf/program/options.h"

namespace hf::host {

// `words` is the command line. Gives the exit status. If one node fails, the others are stopped.
int run_local_nodes(const Definition& definition, const Options& options,
                    const std::vector<std::string>& words);

}  // namespace hf::host
