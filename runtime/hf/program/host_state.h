// The host's part of a checkpoint: the options that must not change, and where the run stands in
// its clock, its inputs and its outputs. Its entries go by the names of the streams, never by
// their order. docs/checkpoints.md gives the layout of each, which may only grow at its end.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hf/program/inputs.h"

namespace hf::host {

struct RunPosition {
  int64_t tick = 0;       // The next to run.
  bool finished = false;  // Whether the last tick there can be has run.
};

// Says that the state is not this program's.
[[noreturn]] void disown_state(const Options& options);

class HostState {
 public:
  HostState(const Definition& definition, const Options& options, Clock& clock, Inputs& inputs,
            Outputs& outputs, Connections& connections)
      : definition_(definition),
        options_(options),
        clock_(clock),
        inputs_(inputs),
        outputs_(outputs),
        connections_(connections) {}

  // Between ticks. It first makes the outputs durable, since the checkpoint will count on them.
  checkpoint::HostPart save(RunPosition position);
  // After the flow is made, and before the outputs are opened. It changes nothing on disk. Throws
  // hf::Error if this run cannot go on from there.
  RunPosition restore(const checkpoint::HostPart& saved);

  // In its place, if there is no checkpoint.
  void start_afresh() { restore_inputs(0, {}); }
  // Once the checkpoint of save() is durable.
  void checkpointed(int64_t tick);

 private:
  void restore_inputs(int64_t tick, checkpoint::HostPart saved);
  std::string describe_settings() const;
  void check_settings(std::string_view before) const;

  const Definition& definition_;
  const Options& options_;
  Clock& clock_;
  Inputs& inputs_;
  Outputs& outputs_;
  Connections& connections_;
};

}  // namespace hf::host
