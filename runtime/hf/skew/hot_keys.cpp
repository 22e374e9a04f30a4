#include "hf/skew/hot_keys.h"

namespace hf {

HotKeys::HotKeys(size_t parts, Tuning tuning)
    : tuning_(tuning), samples_per_choice_(parts * tuning.samples_of_hot_key) {
  restart();
}

HotKeys::~HotKeys() = default;

void HotKeys::restart() {
  until_sample_ = static_cast<i64>(tuning_.work_per_sample);
  sample_count_ = 0;
  samples_.clear();
  hot_.clear();
}

void HotKeys::sample(u64 key) {
  const size_t count = 1 + static_cast<size_t>(-until_sample_) / tuning_.work_per_sample;
  until_sample_ += static_cast<i64>(count * tuning_.work_per_sample);
  samples_[samples_.add(key).id] += count;
  if ((sample_count_ += count) < samples_per_choice_) return;
  hot_.clear();
  samples_.for_each([&](u64 each, size_t samples) {
    if (samples * samples_per_choice_ >= sample_count_ * tuning_.samples_of_hot_key) hot_.add(each);
  });
  samples_.clear();
  sample_count_ = 0;
}

}  // namespace hf
