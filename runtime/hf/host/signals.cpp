#include "hf/host/signals.h"

#include <sys/eventfd.h>

#include <atomic>
#include <cerrno>
#include <iterator>

#include "hf/host/clock.h"

namespace hf::host {
namespace {

// A handler can reach nothing but globals.
struct {
  std::atomic<int> received, wake;
  std::atomic<bool> orderly;
  std::atomic<int64_t> received_at;
} signal_state;

void on_stop_signal(int signal) {
  // `timeout` and shells send one request twice, to the process and to its group.
  constexpr int64_t kEchoNanos = 500'000'000;
  const int saved_errno = errno;
  const bool insisted = signal_state.received && steady_nanos() - signal_state.received_at > kEchoNanos;
  if (insisted || (!signal_state.orderly && !signal_state.received)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  } else if (!signal_state.received) {
    signal_state.received_at = steady_nanos();
    signal_state.received = signal;
    eventfd_write(signal_state.wake, 1);
  }
  errno = saved_errno;
}

}  // namespace

StopSignals::StopSignals() : wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  signal_state.received = 0;
  signal_state.wake = wake_.get();
  signal_state.orderly = true;
  for (size_t i = 0; i < std::size(kSignals); ++i) {
    struct sigaction action {};
    action.sa_handler = kSignals[i] == SIGINT || kSignals[i] == SIGTERM ? on_stop_signal : SIG_IGN;
    sigaction(kSignals[i], &action, &previous_[i]);
  }
}

StopSignals::~StopSignals() {
  for (size_t i = 0; i < std::size(kSignals); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

int StopSignals::received() const { return signal_state.received.load(std::memory_order_relaxed); }

void StopSignals::nothing_left_to_end() { signal_state.orderly.store(false, std::memory_order_relaxed); }

}  // namespace hf::host
