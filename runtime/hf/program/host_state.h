// The host's part of a checkpoint: the options that must not change, and where the run stands in
// its clock, its inputs and its outputs. Its entries go by the names of the streams, never by
// their order. docs/checkpoints.md gives the layout of each, which may only grow at its end.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hf/program/inputs.h"
#include "hf/program/upgrade.h"

namespace hf::host {

struct RunPosition {
  int64_t tick = 0;       // The next to run.
  bool finished = false;  // Whether the last tick there can be has run.
};

// Says that the state is not this program's.
[[noreturn]] void disown_state(const Options& options);

// Throws hf::Error unless both are interpreted, or neither.
void require_same_engine(const checkpoint::Header& saved, const Definition& definition,
                         const Options& options);

RunPosition position_in(const checkpoint::HostPart& saved);
// The line of the entry `settings` for a param that is given.
std::string param_setting(const Definition& definition, const Options& options, size_t param);

class HostState {
 public:
  HostState(const Definition& definition, const Options& options, Clock& clock, Inputs& inputs,
            Outputs& outputs, Connections& connections, History& history)
      : definition_(definition),
        options_(options),
        clock_(clock),
        inputs_(inputs),
        outputs_(outputs),
        connections_(connections),
        history_(history) {}

  struct Saved {
    checkpoint::HostPart entries;
    std::function<void()> sync;  // Makes durable what else they count on.
  };

  // Between ticks. It first makes the outputs durable, since the checkpoint will count on them.
  Saved save(RunPosition position, bool is_last);
  // After the flow is made, and before the outputs are opened. It changes nothing on disk. Throws
  // hf::Error if this run cannot go on from there.
  RunPosition restore(const checkpoint::HostPart& saved);

  // The same for a changed program, whose stores it loads too.
  void upgrade(const checkpoint::Checkpoint& saved, Flow& flow, std::optional<Upgrade>& begun);
  // In the place of those, if there is no checkpoint.
  void start_afresh();
  // Once the checkpoint of save() is durable.
  void checkpointed(int64_t tick);

 private:
  void restore_inputs(int64_t tick, checkpoint::HostPart saved);
  std::string describe_settings() const;
  void describe_outputs(const checkpoint::HostPart& before);
  checkpoint::HostPart journal_constants() const;
  void check_settings(std::string_view before) const;

  const Definition& definition_;
  const Options& options_;
  Clock& clock_;
  Inputs& inputs_;
  Outputs& outputs_;
  Connections& connections_;
  History& history_;
  bool is_upgrading_ = false;
  checkpoint::HostPart output_entries_;
};

}  // namespace hf::host
