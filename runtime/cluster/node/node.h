// One process of a cluster. There is no controller: each node watches the job's keys, takes what
// is free up to its share, and runs what it holds.
#pragma once

#include "hf/program/options.h"

namespace hf::cluster {

// Until the job ends or a signal comes; gives the exit status. If `quiet`, as under --nodes, it
// says only what a single process would.
int run_node(const Definition& definition, host::Options options, bool quiet);

}  // namespace hf::cluster
