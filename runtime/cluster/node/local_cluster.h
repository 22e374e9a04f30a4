// --nodes N: etcd, NATS and N nodes as children of this process, on free loopback ports.
#pragma once

#include "hf/program/options.h"

namespace hf::cluster {

// Gives the job's exit status. Nothing that it starts outlives it, even if it is killed.
int run_local_cluster(const Definition& definition, host::Options options);

}  // namespace hf::cluster
