#include "hf/system/library.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <vector>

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

[[noreturn]] void fail_to_find(const Library& library, const std::string& cause) {
  const std::string advice = library.extra == nullptr
                                 ? ""
                                 : std::string("; if that lacks it, `tools/install ") +
                                       library.extra + "` in hfc's source makes it";
  throw Error(std::string("error: ") + library.needed_by + " need " + library.file +
              ", from the lib folder of hfc; copy it beside this program" + advice + cause);
}

// Where the system's loader would look, which includes the folder that hfc has built in.
std::vector<std::string> loader_folders() {
  void* const program = dlopen(nullptr, RTLD_NOW);
  Dl_serinfo size;
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  if (dlinfo(program, RTLD_DI_SERINFO, room.data()) != 0) return {};
  const Dl_serpath* const paths = room[0].dls_serpath;
  std::vector<std::string> folders;
  for (size_t i = 0; i < size.dls_cnt; ++i) folders.emplace_back(paths[i].dls_name);
  return folders;
}

}  // namespace

std::string locate_helper(const Library& helper) {
  std::string path = locate_library(helper.file);
  if (path != helper.file) return path;
  for (const std::string& folder : loader_folders()) {
    path = folder + "/" + helper.file;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  fail_to_find(helper, "");
}

const void* load_symbol(const Library& library, const char* symbol, size_t stamp) {
  const std::string path = locate_library(library.file);
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) fail_to_find(library, std::string(" (") + dlerror() + ")");
  const void* entry = dlsym(handle, symbol);
  if (!entry || *static_cast<const size_t*>(entry) != stamp) {
    throw Error("error: " + path + " is from another version of hfc than this program");
  }
  return entry;
}

}  // namespace hf::host
