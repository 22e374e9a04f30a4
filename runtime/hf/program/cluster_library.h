// What needs etcd lives in libhf_cluster.so, which a program loads only when its options ask for a
// cluster. The library holds its own copy of the runtime, and runs the program with that.
#pragma once

#include <string>

#include "hf/checkpoint/stored_plan.h"
#include "hf/program/options.h"
#include "hf/system/library.h"

namespace hf::host {

struct ClusterLibrary {
  // Changes whenever a type that crosses this boundary does.
  static constexpr size_t kStamp = sizeof(Options) << 32 | sizeof(Definition) << 16 | 4;

  size_t stamp;
  // Gives the exit status. Throws as Runner::run() does.
  int (*run)(const Definition& definition, const Options& options);
  // What `hfc status` prints. Throws hf::Error.
  std::string (*status)(const std::string& job, const std::string& etcd_url, bool as_json);
  // What a job runs; none if there is no such job. Throws hf::Error.
  std::optional<checkpoint::StoredPlan> (*stored_plan)(const ClusterOptions& cluster);
};

// Runs a program on a throw-away cluster on this machine; see compiler/launcher.
struct Launcher {
  static constexpr size_t kStamp = ClusterLibrary::kStamp;

  size_t stamp;
  decltype(ClusterLibrary::run) run;
};

// These throw hf::Error.
inline const Launcher& load_launcher() {
  return load_entry<Launcher>(kClusterLibrary, "hf_launcher");
}
inline const ClusterLibrary& load_cluster_library() {
  return load_entry<ClusterLibrary>(kClusterLibrary, "hf_cluster_library");
}

}  // namespace hf::host
