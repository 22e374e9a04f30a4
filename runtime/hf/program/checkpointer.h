// Saves a run's state in the folder of --state, and resumes from it: when a checkpoint is due, and
// what goes into one. The host's part is opaque here (host_state.h).
#pragma once

#include "hf/checkpoint/folder.h"
#include "hf/program/host_state.h"

namespace hf::host {

class Checkpointer {
 public:
  // Makes the folder and locks it. The references are kept.
  Checkpointer(const Definition& definition, const Options& options, Console& console,
               RunHooks& hooks);

  // Restores a newly made flow and its host from the newest checkpoint, if there is one. It changes
  // nothing on disk. Throws hf::Error.
  RunPosition resume(HostState& host, Flow& flow);

  // Whether to save before that tick; and, if the run stays idle, how long until it is.
  bool is_due(int64_t tick) const;
  int64_t nanos_until_due(int64_t tick) const;

  void save(RunPosition position, HostState& host, Flow& flow);
  // Undoes this run's only save(), as its last act, when an output turns out not to have arrived.
  void take_back() { folder_.take_back_newest(); }

 private:
  const Definition& definition_;
  const Options& options_;
  Console& console_;
  RunHooks& hooks_;
  checkpoint::Folder folder_;
  int64_t saved_tick_ = 0, due_at_ = 0;
};

}  // namespace hf::host
