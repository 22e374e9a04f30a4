// One epoch of owning `main`: the usual tick loop, with its checkpoints shared with the cluster.
#pragma once

#include "cluster/node/job.h"
#include "cluster/protocol/roles.h"

namespace hf::cluster {

struct Tenure {
  JobView view;    // As it was when the claim was first seen.
  Check check;     // Throws Stopped once the claim is lost, and waits while that is in doubt.
  int descriptor;  // Becomes readable when it is lost.
};

// Gives how the job ended, which it has also told etcd; throws Stopped if it goes on elsewhere.
Outcome own_main(Job& job, const Tenure& tenure, Headway& headway);

}  // namespace hf::cluster
