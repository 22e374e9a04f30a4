// How a cluster takes part in the run of its `main`. As it stands, it does nothing.
#pragma once

#include <string>

namespace hf::host {

class RunHooks {
 public:
  virtual ~RunHooks() = default;

  // Throws if this process may no longer read the inputs and write the outputs.
  virtual void check() {}
  // Becomes readable when check() would throw.
  virtual int descriptor() const { return -1; }
  // A tick has succeeded, and what it wrote is about to be sent.
  virtual void tick_succeeded() {}
  // The checkpoint in that file is complete. If the run has `finished`, no tick can follow it.
  virtual void checkpointed(const std::string& /*path*/, bool /*finished*/) {}
};

}  // namespace hf::host
