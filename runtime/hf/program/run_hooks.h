// How other processes take part in a run: a cluster in that of its `main`, and ranks in that of the
// first. As it stands, it does nothing.
#pragma once

#include <string>

#include "hf/checkpoint/file.h"

namespace hf::host {

// The sizes of the files that ranks write, a text for each rank.
inline constexpr const char* kEntryOfRanks = "sizes of ranks";
[[noreturn]] void refuse_other_ranks(const checkpoint::HostPart& entries);

class RunHooks {
 public:
  virtual ~RunHooks() = default;

  // Throws if this process may no longer read the inputs and write the outputs.
  virtual void check() {}
  // Becomes readable when check() would throw.
  virtual int descriptor() const { return -1; }
  // After restore(), if there is a checkpoint.
  virtual void outputs_opened() {}
  // Their entries in the host's part of a checkpoint.
  virtual void save(checkpoint::HostPart& /*entries*/) {}
  virtual void restore(const checkpoint::HostPart& entries) {
    if (entries.contains(kEntryOfRanks)) refuse_other_ranks(entries);
  }
  // A tick has succeeded, and what it wrote is about to be sent.
  virtual void tick_succeeded() {}
  // The checkpoint in that file is complete. If the run has `finished`, no tick can follow it.
  virtual void checkpointed(const std::string& /*path*/, bool /*finished*/) {}
};

}  // namespace hf::host
