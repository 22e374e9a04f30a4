// A rank of MPI other than the first. It reads the stretches of files that are dealt to it, and
// writes the outputs whose paths have {rank}.
#pragma once

#include "hf/program/options.h"
#include "hf/workers/rank_team.h"

namespace hf::host {

// The numbers of orders of the kind OfHost.
enum class HostOrder : u8 {
  Start,  // Gives describe_run().
  Open,   // Its outputs, with what Sync gave in an earlier run.
  Commit,
  Sync,
  Close,
};

// What all ranks must agree on.
std::string describe_run(const Definition& definition, const Options& options);

// Puts the rank in the outputs' paths, and gives whether any has a place for it.
bool settle_outputs_of_rank(Options& options, size_t rank);

// Until rank 0 is done. It says nothing itself: its errors go there.
void follow_rank_zero(const Definition& program, int argc, const char* const* argv,
                      RankTransport& transport);

}  // namespace hf::host
