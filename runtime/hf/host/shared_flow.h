// A program as a shared library, which `hfc build --shared` makes and the simulator and Python
// load.
#pragma once

#include "hf/host/flow.h"

namespace hf {

struct SharedFlow {
  static constexpr size_t kStamp = sizeof(Definition) << 16 | sizeof(Definition::Stream);

  size_t stamp;
  Definition (*define)();
};

// The library is never unloaded. Throws hf::Error.
Definition load_shared_flow(const std::string& path);

}  // namespace hf

#define HF_EXPORT_FLOW(define)                                                      \
  extern "C" [[gnu::visibility("default")]] const hf::SharedFlow hf_shared_flow = { \
      hf::SharedFlow::kStamp, define};
