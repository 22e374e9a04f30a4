// What SIGINT and SIGTERM do to a run: they end its live inputs, and it then winds down by itself.
#pragma once

#include "hf/system/signals.h"
#include "hf/system/time.h"

namespace hf::host {

class Shutdown {
 public:
  explicit Shutdown(bool keeps_state) : keeps_state_(keeps_state) {}

  StopSignals& signals() { return signals_; }
  bool requested() const { return signals_.received() != 0; }
  // Whether anything has acted on the signal. What follows then happens only because the run is
  // stopping, so a resumed run must not keep it.
  bool under_way() const { return under_way_; }

  // Asked inside a tick: whether to end the live inputs now. A tick that ends soon by itself is let
  // be, since only then can it be checkpointed.
  bool interrupts_tick() {
    if (under_way_ || !requested()) return under_way_;
    if (!noticed_at_) noticed_at_ = coarse_nanos();
    return under_way_ = !keeps_state_ || coarse_nanos() - noticed_at_ > kNanosPerSecond;
  }

  // Between ticks, once requested().
  void start_winding_down() {
    under_way_ = true;
    give_up_at_ = coarse_nanos() + kWindDownNanos;
  }
  bool winding_down() const { return give_up_at_ != 0; }
  bool overdue() const { return winding_down() && coarse_nanos() > give_up_at_; }

 private:
  static constexpr int64_t kWindDownNanos = 5 * kNanosPerSecond;

  StopSignals signals_;
  bool keeps_state_, under_way_ = false;
  int64_t noticed_at_ = 0, give_up_at_ = 0;
};

}  // namespace hf::host
