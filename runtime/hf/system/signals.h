// While a run lasts, SIGINT and SIGTERM ask it to end its live inputs, and a closed pipe or a file
// size limit is an error from write() rather than a signal.
#pragma once

#include <csignal>
#include <iterator>

#include "hf/system/system.h"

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
  // Until this is set, and once it is cleared, there is nothing for a signal to end. It then has
  // its usual effect, after a moment in which a run that is nearly done can finish.
  void set_orderly(bool orderly);

 private:
  static constexpr int kSignals[] = {SIGINT, SIGTERM, SIGALRM, SIGPIPE, SIGXFSZ};

  io::Descriptor wake_;
  struct sigaction previous_[std::size(kSignals)];
};

// Ends a run that could not be brought to an orderly end.
struct Interrupted {
  int signal;
};

}  // namespace hf::host
