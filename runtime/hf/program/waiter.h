// The one place where a run sleeps. Output is flushed first, so that nobody waits for an answer
// that we hold.
#pragma once

#include <vector>

#include "hf/connectors/connections.h"
#include "hf/program/outputs.h"
#include "hf/program/reports.h"
#include "hf/program/run_hooks.h"
#include "hf/program/shutdown.h"

namespace hf::host {

class Waiter {
 public:
  Waiter(Outputs& outputs, Connections& connections, Console& console, Shutdown& shutdown,
         RunHooks& hooks)
      : outputs_(outputs),
        connections_(connections),
        console_(console),
        shutdown_(shutdown),
        hooks_(hooks) {}

  // Until one of `descriptors` is readable, a connector has input, a signal comes, or `nanos` pass.
  void sleep(std::vector<int> descriptors, int64_t nanos);
  // For a run that is too busy to sleep.
  void flush_if_due() {
    if (coarse_nanos() >= next_flush_) flush();
  }

 private:
  void flush();

  Outputs& outputs_;
  Connections& connections_;
  Console& console_;
  Shutdown& shutdown_;
  RunHooks& hooks_;
  int64_t next_flush_ = 0;
};

}  // namespace hf::host
