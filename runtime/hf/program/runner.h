// One run of a program: the host that its flow sees, and the loop that decides when a tick starts.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hf/connectors/feed.h"
#include "hf/connectors/tcp/server.h"
#include "hf/host/flow.h"
#include "hf/program/checkpoints.h"
#include "hf/program/clock.h"
#include "hf/program/extension.h"
#include "hf/program/options.h"
#include "hf/program/outputs.h"
#include "hf/program/reports.h"
#include "hf/program/script.h"
#include "hf/system/signals.h"

namespace hf::host {

class Runner final : Host, FeedContext {
 public:
  // Opens the inputs, but leaves the outputs as they are.
  Runner(const Definition& definition, const Options& options, Extension* extension = nullptr);

  // Throws hf::Error or Interrupted, after writing out what the finished ticks made.
  void run();

 private:
  Source& input(size_t index) override { return *sources_[index]; }
  Sink& output(size_t index) override { return outputs_.sink(index); }
  std::optional<std::string_view> param(size_t index) override;
  Timer& add_timer(int64_t interval, const char* site) override {
    return clock_.add_timer(interval, site);
  }
  int64_t tick() const override { return tick_; }
  int64_t now() override { return clock_.now(); }
  double random() override { return clock_.random(); }
  void print(std::string_view line) override { outputs_.print(line); }
  void warn(const char* site, std::string_view message) override;
  uint64_t max_rounds() const override { return options_.max_rounds; }
  bool wants_stats() const override { return options_.stats; }
  Threads threads() override;

  void wait_for(Feed& feed) override { sleep({feed.descriptor()}, kForever); }
  bool pulse() override;
  void feed_exhausted() override { signals_.set_orderly(anything_live()); }

  // runner_setup.cpp
  std::vector<std::vector<std::string>> check_paths() const;
  void open_input(size_t index, std::vector<std::string> paths);
  void offer_lanes();
  Server& server_at(const std::string& path);

  // runner.cpp
  void run_ticks();
  void run_tick();
  bool await_tick();
  bool tick_is_due();
  bool anything_live() const;
  void await_first_rows();
  void sleep(std::vector<int> descriptors, int64_t nanos);
  void flush();
  void close();
  void say(const std::string& line);
  void report_end();

  // runner_state.cpp
  std::string describe_settings() const;
  std::optional<std::vector<uint64_t>> resume();
  bool checkpoint_is_due() const;
  void checkpoint();

  static constexpr int64_t kForever = INT64_MAX;
  static constexpr int64_t kRetryNanos =
      1'000'000'000;  // For a file whose changes are not announced.
  static constexpr int64_t kFlushNanos = 100'000'000;  // The longest that a busy run holds output.

  const Definition& definition_;
  const Options& options_;
  Extension* extension_;
  int64_t tick_ = 0;
  Workers workers_{options_.threads};
  Clock clock_;
  Progress progress_;
  Outputs outputs_;
  BadRows bad_rows_;
  std::optional<CheckpointFolder> folder_;
  StopSignals signals_;

  std::map<std::string, Server> servers_;
  std::optional<Script> script_;
  std::vector<std::unique_ptr<Feed>> feeds_;
  HeldSource no_items_;
  std::optional<Recorder> recorder_;
  std::vector<Source*> sources_;
  std::unique_ptr<Flow> flow_;

  int64_t next_flush_ = 0, next_progress_ = 0, give_up_at_ = 0, signal_seen_at_ = 0;
  int64_t next_checkpoint_ = 0, checkpointed_tick_ = 0;
  bool finished_ = false;  // Whether the last tick there can be has run.
  bool stopping_ = false;  // Whether anything has acted on a signal.
  RunStats stats_;
};

}  // namespace hf::host
