#include "hf/host/shared_flow.h"

#include <dlfcn.h>

#include "hf/values/error.h"

namespace hf {

Definition load_shared_flow(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(std::string("error: ") + dlerror());
  const auto* const entry = static_cast<const SharedFlow*>(dlsym(library, "hf_shared_flow"));
  if (entry == nullptr || entry->stamp != SharedFlow::kStamp)
    throw Error("error: " + path + " was not made by this version's `hfc build --shared`");
  return entry->define();
}

}  // namespace hf
