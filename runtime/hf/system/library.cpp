#include "hf/system/library.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "hf/values/error.h"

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

const void* load_symbol(const Library& library, const char* symbol, size_t stamp) {
  const std::string path = locate_library(library.file);
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    throw Error(std::string("error: ") + library.needed_by + " need " + library.file +
                ", from the lib folder of hfc; copy it beside this program (" + dlerror() + ")");
  }
  const void* entry = dlsym(handle, symbol);
  if (!entry || *static_cast<const size_t*>(entry) != stamp) {
    throw Error("error: " + path + " is from another version of hfc than this program");
  }
  return entry;
}

}  // namespace hf::host
