#include "hf/exchange/lending.h"

#include <algorithm>

namespace hf {

Tasks::Tasks(Host& host, u32 number, Tuning tuning)
    : host_(host), transit_(host, number, /*in_order=*/false), tuning_(tuning) {}

Tasks::~Tasks() = default;

// A tick that is run again after a crash must give its items in the same order.
void Tasks::start_block() {
  if (std::exchange(tick_, host_.tick()) == tick_) return;
  until_sample_ = static_cast<i64>(tuning_.pairs_per_sample);
  samples_.clear();
  hot_.clear();
  sample_count_ = pairs_sent_ = 0;
}

void Tasks::sample(u64 key) {
  const size_t count = 1 + static_cast<size_t>(-until_sample_) / tuning_.pairs_per_sample;
  until_sample_ += static_cast<i64>(count * tuning_.pairs_per_sample);
  samples_[samples_.add(key).id] += count;
  sample_count_ += count;
}

Span<u64> Tasks::hot_keys() {
  if (sample_count_ >= tuning_.samples_per_choice) {
    hot_.truncate(0);
    samples_.for_each([&](u64 key, size_t count) {
      if (4 * count >= sample_count_) hot_.push(key);
    });
    samples_.clear();
    sample_count_ = 0;
  }
  return {hot_.begin(), hot_.size()};
}

void Tasks::start_key(size_t rows) {
  row_count_ = rows;
  partners_per_task_ = std::max<size_t>(1, tuning_.pairs_per_task / rows);
}

// The owner's share waits for the trade like the others, so that all work at the same time.
void Tasks::send() {
  if (partner_count_ == 0) return;
  const size_t worker = pairs_sent_ / tuning_.pairs_per_task % transit_.workers();
  pairs_sent_ += row_count_ * partner_count_;
  Bytes& task = transit_.add_rows(worker, row_count_ + partner_count_);
  task.put(row_count_);
  task.put(std::exchange(partner_count_, 0));
  task.append(rows_.view());
  task.append(partners_.view());
  partners_.clear();
}

}  // namespace hf
