// One run of a program: it puts the parts together, and holds the loop that decides when a tick
// starts and when the run is over.
#pragma once

#include <memory>
#include <optional>

#include "hf/program/checkpointer.h"
#include "hf/program/flow_host.h"

namespace hf::host {

class Runner {
 public:
  // Opens the inputs, but leaves the outputs as they are. The references are kept.
  Runner(const Definition& definition, const Options& options, RunHooks& hooks);

  // Throws hf::Error or Interrupted, after writing out what the finished ticks made.
  void run();
  // Spares freeing it, which can take a sixth of a run.
  void leave_state_to_exit();

 private:
  std::unique_ptr<Flow> make_flow();
  void resume_and_run();
  void say_finished();
  void recover();
  void finish_upgrade(Upgrade& upgrade);
  ConnectorContext connector_context();
  Connector* start_serving();
  RunStats current_stats() const;
  void run_ticks();
  void run_tick();
  bool await_tick();
  // Whether a signal ends the run between ticks, and leaves its inputs open.
  bool pauses() const { return (options_.keep_open || options_.durable) && shutdown_.requested(); }
  void start_winding_down();
  int64_t note_if_kept_waiting();
  bool checkpoints_as_it_goes() const;
  void checkpoint(Checkpointer::Occasion occasion) {
    checkpointer_->save(position_, host_state_, *flow_, occasion);
  }
  void finish();
  void abort();
  void close();
  void report_end();

  const Definition& definition_;
  const Options& options_;
  RunHooks& hooks_;

  RunPosition position_;
  ThreadPool threads_;
  Clock clock_;
  Console console_;
  Outputs outputs_;
  // Before the inputs, so that a second run on the same state is refused before it opens any.
  std::optional<Checkpointer> checkpointer_;
  History history_;
  Shutdown shutdown_;
  Connections connections_;
  Connector* web_;  // Null without --serve.
  Waiter waiter_;
  Inputs inputs_;
  HostState host_state_;
  FlowHost host_;
  std::unique_ptr<Flow> flow_;

  // Whether checkpoints wait for the end of the run, and whether a signal has forced one even so.
  bool saves_once_ = false, saved_unconfirmed_ = false;
  bool is_repeating_ = false;       // Ticks of the journal.
  std::optional<int64_t> note_at_;  // When to say that views wait for the inputs to end.
  RunStats stats_;
};

}  // namespace hf::host
