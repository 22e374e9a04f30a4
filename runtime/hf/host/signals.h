// While a run lasts, SIGINT and SIGTERM ask it to end its live inputs, and a closed pipe or a file
// size limit is an error from write() rather than a signal.
#pragma once

#include <csignal>

#include "hf/io/system.h"

namespace hf::host {

// Signals belong to the process, so only one of these may exist at a time.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  ~StopSignals();

  // The signal that asked, or 0.
  int received() const;
  // Becomes readable with the first signal.
  int descriptor() const { return wake_.get(); }
  // With no live input left to end, a signal has its usual effect.
  void nothing_left_to_end();

 private:
  static constexpr int kSignals[] = {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};

  io::Descriptor wake_;
  struct sigaction previous_[4];
};

// Ends a run that could not be brought to an orderly end.
struct Interrupted {
  int signal;
};

}  // namespace hf::host
