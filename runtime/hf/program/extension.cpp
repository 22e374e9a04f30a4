#include "hf/program/extension.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "hf/connectors/paths.h"

namespace hf::host {
namespace {

std::string locate_library(const std::string& name) {
  char path[PATH_MAX];
  const std::string executable(path,
                               std::max<ssize_t>(readlink("/proc/self/exe", path, sizeof path), 0));
  const std::string folder = executable.substr(0, executable.rfind('/') + 1);
  if (folder.empty()) return name;
  for (const std::string& candidate : {folder + name, folder + "../lib/" + name}) {
    if (access(candidate.c_str(), R_OK) == 0) return candidate;
  }
  return name;
}

}  // namespace

bool needs_cluster_library(const Options& options) {
  const auto on_nats = [](const auto& stream) { return is_subject(stream.path); };
  return options.cluster.wanted() ||
         std::any_of(options.inputs.begin(), options.inputs.end(), on_nats) ||
         std::any_of(options.outputs.begin(), options.outputs.end(), on_nats);
}

const ClusterLibrary& load_cluster_library() {
  const std::string path = locate_library("libhf_cluster.so");
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    throw Error(std::string("error: clusters and nats:// need libhf_cluster.so, from the lib "
                            "folder of hfc; copy it "
                            "beside this program (") +
                dlerror() + ")");
  }
  const auto* library = static_cast<const ClusterLibrary*>(dlsym(handle, "hf_cluster_library"));
  if (!library || library->stamp != ClusterLibrary::kStamp) {
    throw Error("error: " + path + " is from another version of hfc than this program");
  }
  return *library;
}

}  // namespace hf::host
