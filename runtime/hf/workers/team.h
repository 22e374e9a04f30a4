// All workers of a run. To the tick loop they are one flow.
#pragma once

#include "hf/workers/worker.h"

namespace hf {

class Team : public Flow {
 public:
  virtual size_t size() const = 0;

  // For the leader. These throw the failure of the first worker that has one.
  virtual void perform(const Order& order) = 0;
  // Gives each worker's answer. `data` is empty, or has an entry for each.
  virtual std::vector<Bytes> ask(const Order& order, std::span<const Bytes> data = {}) = 0;
  void deal(u32 stage, size_t input);
  virtual i64 least(u32 stage);

  // Of a store that is split. A checkpoint usually has it whole.
  virtual void checkpoint_shares(Stages& stages, u32 store, Stores& stores);

  // For a worker that is about to trade in the middle of a stage.
  virtual void rouse_others(Worker& /*caller*/) {}

  void run_tick() override { leader().flow().run_tick(); }
  bool has_deferred() const override { return leader().flow().has_deferred(); }
  void finish() override;
  std::vector<OperatorStats> stats() const override;
  void checkpoint(Stores& stores) override { leader().flow().checkpoint(stores); }

 protected:
  explicit Team(Host& host) : host_(host) {}

  virtual Worker& leader() const = 0;
  // A Deal. `place` says where the stretches are.
  virtual void perform_on(const Order& order, Stretches& stretches, std::string_view place) = 0;

  Host& host_;

 private:
  uint64_t ask_dealt_items(size_t input);
};

// A flow with a worker for each of the threads. The references are kept.
std::unique_ptr<Flow> make_flow_on_threads(const Definition& definition, Host& host,
                                           ThreadPool& threads);

}  // namespace hf
