// MPI lives in libhf_mpi.so, whose source is runtime/mpi.
#pragma once

#include "hf/system/library.h"
#include "hf/workers/rank_team.h"

namespace hf::host {

struct MpiLibrary {
  // Changes whenever a type that crosses this boundary does.
  static constexpr size_t kStamp = sizeof(Bytes) << 8 | 2;

  size_t stamp;
  // Once in a process. MPI ends with the transport.
  std::unique_ptr<RankTransport> (*join)();
};

// Throws hf::Error.
inline const MpiLibrary& load_mpi_library() {
  return load_entry<MpiLibrary>({"libhf_mpi.so", "--mpi and --ranks", "mpi"}, "hf_mpi_library");
}

}  // namespace hf::host
