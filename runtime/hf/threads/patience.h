// Waiting for another thread. Waking a sleeper takes as long as a thousand rows do, so a thread
// first stays awake for a while.
#pragma once

#include <chrono>
#include <thread>

namespace hf {

// Gives whether it came true in that time.
template <class Condition>
bool holds_soon(const Condition& condition) {
  constexpr int kLooks = 200;
  constexpr std::chrono::microseconds kPatience{300};
  for (int look = 0; look < kLooks; ++look) {
    if (condition()) return true;
  }
  const auto until = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > until) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace hf
