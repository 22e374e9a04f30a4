// The fragments of one instance, and the host that they see.
#pragma once

#include <memory>
#include <vector>

#include "cluster/protocol/exchange.h"

namespace hf::cluster {

// The identities of what an instance saves beside the stores of its fragments.
inline constexpr const char *kChannelsStore = "channels", *kNeedsTickStore = "needs_tick";

class Instance final : public Flow, PartHost {
 public:
  // All that is not a channel goes to `outside`.
  Instance(Exchange& exchange, Host& outside);
  ~Instance() override;

  // Takes each fragment through the exchange's current step.
  void run_tick() override;
  // Whether a defer_tick() holds items, or some are on their way along an unsealed channel.
  bool has_deferred() const override;
  void finish() override;
  std::vector<OperatorStats> stats() const override;

  // The stores of the fragments, and what is on its way between them.
  void checkpoint(Stores& stores) override;

  bool is_in_team() const { return is_in_team_; }

  // For one who runs all instances in turns. Null if this one does not run that fragment.
  Flow* fragment(size_t index);

 private:
  class SealedInlet;
  class UnsealedInlet;
  class ChannelOutlet;

  Source& inlet(size_t channel) override;
  Outbox& outlet(size_t channel) override;
  // The fragment is about to take items from this position in their source.
  void move_to(uint64_t position);

  Source& input(size_t index) override { return outside_.input(index); }
  Sink& output(size_t index) override { return outside_.output(index); }
  std::optional<std::string_view> param(size_t index) override { return outside_.param(index); }
  Timer& add_timer(int64_t interval, const char* site) override {
    return outside_.add_timer(interval, site);
  }
  int64_t tick() const override { return outside_.tick(); }
  int64_t now() override { return outside_.now(); }
  double random() override { return outside_.random(); }
  void print(std::string_view line) override { outside_.print(line); }
  void warn(const char* site, std::string_view message) override { outside_.warn(site, message); }
  uint64_t max_rounds() const override { return outside_.max_rounds(); }
  bool wants_stats() const override { return outside_.wants_stats(); }

  Exchange& exchange_;
  Host& outside_;
  uint64_t position_ = 0;
  bool is_in_team_ = false;
  bool sent_unsealed_ = false;  // In the last tick.
  std::vector<std::unique_ptr<Source>> inlets_;
  std::vector<std::unique_ptr<ChannelOutlet>> outlets_;
  std::vector<std::unique_ptr<Flow>> fragments_;
};

}  // namespace hf::cluster
