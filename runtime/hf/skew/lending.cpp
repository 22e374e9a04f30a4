#include "hf/skew/lending.h"

#include <algorithm>

namespace hf {

Tasks::Tasks(Host& host, u32 number, Tuning tuning)
    : hot_(tuning.parts_for_hot_key, tuning.sampling),
      host_(host),
      transit_(host, number, /*in_order=*/false),
      tuning_(tuning) {}

Tasks::~Tasks() = default;

void Tasks::forget_earlier_ticks() {
  if (tick_ == host_.tick()) return;
  tick_ = host_.tick();
  hot_.restart();
  spared_.clear();
  pairs_sent_ = 0;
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
