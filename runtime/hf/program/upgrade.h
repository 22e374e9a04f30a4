// Starts a changed program from the state of the one before it.
//
// A second flow of the new program runs one tick on the tables' logs. Its stores stand in for those
// that cannot be carried over, and what it emits is each view as it now is.
#pragma once

#include <memory>
#include <vector>

#include "hf/checkpoint/file.h"
#include "hf/program/held_host.h"
#include "hf/program/history.h"
#include "hf/program/inputs.h"
#include "hf/program/outputs.h"
#include "hf/program/upgrade_plan.h"

namespace hf::host {

class Upgrade {
 public:
  // Throws hf::Error if it is refused. The references are kept.
  Upgrade(const checkpoint::Checkpoint& saved, const Definition& definition, const Options& options,
          History& history);

  const UpgradePlan& plan() const { return plan_; }
  // Once the host has been restored from the plan's part: loads a new flow's stores.
  void load(const checkpoint::Checkpoint& saved, Flow& flow, Inputs& inputs, Clock& clock);
  // Once the outputs are open: brings the views up to date.
  void catch_up(Outputs& outputs);

 private:
  std::string run_new_flow(Inputs& inputs, Clock& clock);
  void write_difference(size_t output, const std::string& view, Outputs& outputs);

  const Definition& definition_;
  const Options& options_;
  History& history_;
  UpgradePlan plan_;
  checkpoint::HostPart before_;
  std::vector<HeldItems> emitted_;  // By the new flow.
};

}  // namespace hf::host
