// Saves a run's state in the folder of --state, and resumes from it: when a checkpoint is due, and
// who writes it. The host's part is opaque here (host_state.h).
#pragma once

#include <cstdint>
#include <optional>

#include "hf/checkpoint/folder.h"
#include "hf/host/flow.h"
#include "hf/program/host_state.h"
#include "hf/program/options.h"
#include "hf/program/reports.h"
#include "hf/program/run_hooks.h"
#include "hf/program/upgrade.h"
#include "hf/system/child.h"

namespace hf::host {

class Checkpointer {
 public:
  enum class Occasion : uint8_t {
    Passing,    // Ticks go on. A child process saves a large state meanwhile.
    Last,       // Of this run, or of the old program's.
    Revocable,  // Likewise, and take_back() may follow.
  };

  // Makes the folder and locks it. The references are kept.
  Checkpointer(const Definition& definition, const Options& options, Console& console,
               RunHooks& hooks);

  // Restores a newly made flow and its host from the newest checkpoint, if there is one. It changes
  // nothing that a checkpoint counts on. Throws hf::Error.
  RunPosition resume(HostState& host, Flow& flow);
  // What is left to do of an upgrade that resume() has begun.
  std::optional<Upgrade>& upgrade() { return upgrade_; }

  // Whether to save before that tick; and, if the run stays idle, how long until it is worth
  // asking.
  bool is_due(int64_t tick, HostState& host);
  int64_t nanos_until_due(int64_t tick) const;
  void save(RunPosition position, HostState& host, Flow& flow, Occasion occasion);
  // Undoes this run's only save(), as its last act, when an output turns out not to have arrived.
  void take_back() { folder_.take_back_newest(); }
  // By coarse_nanos(): when the state that is on disk was saved, or read.
  int64_t saved_at() const { return saved_at_; }

 private:
  void note_durable(HostState& host, int64_t work_per_checkpoint);

  const Definition& definition_;
  const Options& options_;
  Console& console_;
  RunHooks& hooks_;
  checkpoint::Folder folder_;
  std::optional<Upgrade> upgrade_;
  RunPosition saved_;  // Or being saved.
  std::optional<Child> saver_;
  int64_t started_at_ = 0, saved_at_ = 0, due_at_ = 0;
};

}  // namespace hf::host
