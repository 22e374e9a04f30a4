// A run as its flow sees it.
#pragma once

#include "hf/program/inputs.h"

namespace hf::host {

class FlowHost final : public Host {
 public:
  FlowHost(const Options& options, const int64_t& tick, Clock& clock, Inputs& inputs,
           Outputs& outputs, Console& console, ThreadPool& threads)
      : options_(options),
        tick_(tick),
        clock_(clock),
        inputs_(inputs),
        outputs_(outputs),
        console_(console),
        threads_(threads) {}

  Source& input(size_t index) override { return inputs_.source(index); }
  Sink& output(size_t index) override { return outputs_.sink(index); }
  std::optional<std::string_view> param(size_t index) override { return options_.params[index]; }
  Timer& add_timer(int64_t interval, const char* site) override {
    return clock_.add_timer(interval, site);
  }
  int64_t tick() const override { return tick_; }
  int64_t now() override { return clock_.now(); }
  double random() override { return clock_.random(); }
  void print(std::string_view line) override { outputs_.print(line); }
  void warn(const char* site, std::string_view message) override {
    console_.say((site && *site ? std::string(site) + ": warning: " : "warning: ").append(message));
  }
  uint64_t max_rounds() const override { return options_.max_rounds; }
  bool wants_stats() const override { return options_.stats || !options_.serve.empty(); }
  int64_t restarts() const override { return clock_.restarts(); }
  void wake_at(int64_t time) override { clock_.set_alarm(time); }
  void reject(std::string_view error, std::string_view item) override {
    console_.say(inputs_.bad_rows().report_item(error, item));
  }
  ThreadPool* threads() override { return &threads_; }
  bool is_written_apart(size_t output) const override { return options_.is_written_apart(output); }

 private:
  const Options& options_;
  const int64_t& tick_;
  Clock& clock_;
  Inputs& inputs_;
  Outputs& outputs_;
  Console& console_;
  ThreadPool& threads_;
};

}  // namespace hf::host
