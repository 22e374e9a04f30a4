#include "hf/system/signals.h"

#include <sys/eventfd.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "hf/system/time.h"

namespace hf::host {
namespace {

// A handler can reach nothing but globals.
struct {
  std::atomic<int> received, fatal, wake;
  std::atomic<bool> orderly;
  std::atomic<int64_t> received_at;
} signal_state;

void die_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal) {
  // `timeout` and shells send one request twice, to the process and to its group.
  constexpr int64_t kEchoNanos = 500'000'000;
  const int saved_errno = errno;
  if (signal == SIGALRM) {
    die_by(signal_state.fatal ? signal_state.fatal.load() : signal);
  } else if (signal_state.received) {
    if (steady_nanos() - signal_state.received_at > kEchoNanos) die_by(signal);
  } else if (signal_state.orderly) {
    signal_state.received_at = steady_nanos();
    signal_state.received = signal;
    eventfd_write(signal_state.wake, 1);
  } else if (!signal_state.fatal.exchange(signal)) {
    const itimerval moment{{}, {0, 300'000}};
    setitimer(ITIMER_REAL, &moment, nullptr);
  }
  errno = saved_errno;
}

}  // namespace

StopSignals::StopSignals() : wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  signal_state.received = signal_state.fatal = 0;
  signal_state.wake = wake_.get();
  signal_state.orderly = false;
  for (size_t i = 0; i < std::size(kSignals); ++i) {
    struct sigaction action {};
    action.sa_handler = kSignals[i] == SIGPIPE || kSignals[i] == SIGXFSZ ? SIG_IGN : on_signal;
    action.sa_flags = SA_RESTART;
    sigaction(kSignals[i], &action, &previous_[i]);
  }
}

StopSignals::~StopSignals() {
  if (signal_state.fatal) alarm(0);
  for (size_t i = 0; i < std::size(kSignals); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

int StopSignals::received() const { return signal_state.received.load(std::memory_order_relaxed); }

void StopSignals::set_orderly(bool orderly) {
  signal_state.orderly.store(orderly, std::memory_order_relaxed);
}

}  // namespace hf::host
