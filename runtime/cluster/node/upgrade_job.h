// --upgrade for a job that has stopped.
//
// One node takes the claim on `main`, joins the states of all instances, and has the usual tick
// loop upgrade them as one flow (cluster/protocol/whole_job.h). It stores the result beside the old
// checkpoint, and one change in etcd then makes it count. Other nodes wait for that.
#pragma once

#include "hf/program/options.h"

namespace hf::cluster {

// Returns once the job, if there is one, is this program's; or with --dry-run, once it has said
// what it would do. Throws hf::Error if it is refused.
void upgrade_job(const Definition& definition, const host::Options& options);

}  // namespace hf::cluster
