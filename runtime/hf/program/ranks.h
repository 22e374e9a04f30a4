// A run under MPI. Rank 0 runs the tick loop, with the inputs, the outputs and the checkpoints. The
// others only follow its orders (follower.h).
#pragma once

#include "hf/program/options.h"
#include "hf/workers/rank_team.h"

namespace hf::host {

// Null unless the command line has --mpi. That is looked at first, so that only one rank tells of a
// mistake in the rest. Throws hf::Error.
std::unique_ptr<RankTransport> join_ranks(int argc, const char* const* argv);

// On rank 0. Throws as Runner::run() does.
void lead_ranks(const Definition& definition, Options options, Ranks& ranks);

// For --ranks: runs mpirun and exits with its status, or throws.
[[noreturn]] void start_ranks(const Definition& definition, const Options& options,
                              std::span<const char* const> words);

}  // namespace hf::host
