// A flow whose inputs and outputs are held in memory, and whose clock is set by hand.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hf/host/flow.h"
#include "hf/program/clock.h"

namespace hf::host {

// Encoded items.
struct HeldItems {
  void add(std::string_view more, size_t number) {
    bytes += more;
    count += number;
  }
  void clear() {
    bytes.clear();
    count = 0;
  }

  std::string bytes;
  size_t count = 0;
};

class HeldHost final : public Host {
 public:
  struct Input final : Source, HeldItems {
    Chunk next() override {
      return count > 0 || !more ? Chunk{bytes, std::exchange(count, 0)} : more();
    }
    bool ended() override { return has_ended; }

    std::function<Chunk()> more;  // If set, it gives the tick's other items.
    bool has_ended = false;
  };
  struct Output final : Sink, HeldItems {
    void write(std::string_view items, size_t number) override { add(items, number); }
  };

  // The reference is kept.
  HeldHost(const Definition& definition, std::vector<std::optional<std::string>> values)
      : inputs(definition.inputs.size()),
        outputs(definition.outputs.size()),
        params(std::move(values)),
        definition_(definition) {
    params.resize(definition.params.size());
  }

  // It is made when it is first needed. From then on the params are fixed.
  Flow& flow() {
    if (!flow_) flow_ = definition_.make(*this);
    return *flow_;
  }
  bool has_flow() const { return flow_ != nullptr; }

  // Takes the inputs' items, and replaces the outputs'. Timers fire if the clock's tick has begun.
  void run_tick() {
    for (Output& output : outputs) output.clear();
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i].has_ended |= definition_.inputs[i].batch;
    flow().run_tick();
    for (Input& input : inputs) input.clear();
    ++ticks;
  }

  Source& input(size_t index) override { return inputs[index]; }
  Sink& output(size_t index) override { return outputs[index]; }
  std::optional<std::string_view> param(size_t index) override { return params[index]; }
  Timer& add_timer(int64_t interval, const char* site) override {
    return clock.add_timer(interval, site);
  }
  int64_t tick() const override { return ticks; }
  int64_t now() override { return clock.now(); }
  double random() override { return clock.random(); }
  void print(std::string_view line) override {
    if (on_print) on_print(line);
  }
  void warn(const char* site, std::string_view message) override {
    if (on_warning) on_warning(std::string(site).append(*site != 0 ? ": " : "").append(message));
  }
  uint64_t max_rounds() const override { return most_rounds; }
  bool wants_stats() const override { return false; }
  int64_t restarts() const override { return clock.restarts(); }
  void wake_at(int64_t time) override { clock.set_alarm(time); }

  std::deque<Input> inputs;
  std::deque<Output> outputs;
  std::vector<std::optional<std::string>> params;
  Clock clock{/*scripted=*/true};
  int64_t ticks = 0;
  uint64_t most_rounds = UINT64_MAX;
  std::function<void(std::string_view)> on_print, on_warning;

 private:
  const Definition& definition_;
  std::unique_ptr<Flow> flow_;
};

}  // namespace hf::host
