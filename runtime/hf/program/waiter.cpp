#include "hf/program/waiter.h"

#include <algorithm>

namespace hf::host {

void Waiter::sleep(std::vector<int> descriptors, int64_t nanos) {
  flush();
  if (shutdown_.requested()) nanos = std::min(nanos, kNanosPerMilli);
  descriptors.push_back(shutdown_.signals().descriptor());
  descriptors.push_back(hooks_.descriptor());
  std::erase(descriptors, -1);
  connections_.sleep(std::move(descriptors), nanos);
  hooks_.check();
}

void Waiter::flush() {
  constexpr int64_t kLongestHeldNanos = 100 * kNanosPerMilli;
  if (outputs_.holds_text_for_terminal()) console_.clear_progress();
  outputs_.flush();
  connections_.flush();
  next_flush_ = coarse_nanos() + kLongestHeldNanos;
}

}  // namespace hf::host
