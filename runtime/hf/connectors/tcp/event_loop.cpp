#include "hf/connectors/tcp/event_loop.h"

#include <sys/epoll.h>

#include <algorithm>
#include <utility>

#include "hf/system/time.h"

namespace hf::host::tcp {

EventLoop::EventLoop() : others_(context_, epoll_create1(EPOLL_CLOEXEC)) {}

void EventLoop::watch(std::span<const int> descriptors) {
  for (const int old : watched_) {
    if (std::ranges::count(descriptors, old) == 0)
      epoll_ctl(others_.native_handle(), EPOLL_CTL_DEL, old, nullptr);
  }
  watched_.assign(descriptors.begin(), descriptors.end());
  // Also those that were watched before: a number may have come to mean another file.
  for (const int descriptor : watched_) {
    epoll_event readable{EPOLLIN, {}};
    epoll_ctl(others_.native_handle(), EPOLL_CTL_ADD, descriptor, &readable);
  }
  if (std::exchange(awaits_others_, true)) return;
  others_.async_wait(others_.wait_read, [this](std::error_code) { awaits_others_ = false; });
}

void EventLoop::sleep(std::span<const int> descriptors, int64_t nanos) {
  if (std::exchange(has_input_, false)) return;
  watch(descriptors);
  // An alarm that is set for sooner stays, since setting it again would itself be an event.
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::nanoseconds wanted(std::min(nanos, 3600 * kNanosPerSecond));
  if (!alarm_set_ || alarm_.expiry() - now > wanted) {
    alarm_set_ = true;
    alarm_.expires_at(now + wanted);
    alarm_.async_wait([this](std::error_code cancelled) { alarm_set_ &= bool(cancelled); });
  }
  context_.run_one();
  has_input_ = false;
}

}  // namespace hf::host::tcp
