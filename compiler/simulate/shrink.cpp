#include "compiler/simulate/shrink.h"

#include <algorithm>
#include <set>

namespace hfc::simulation {
namespace {

// In arrivals, summed over all trials.
constexpr size_t kShrinkBudget = 1'000'000;
constexpr size_t kTrialOverhead = 300;

class Shrinker {
 public:
  Shrinker(TimingPair runs, const std::function<bool(const TimingPair&)>& still_differ)
      : runs_(std::move(runs)), still_differ_(still_differ) {}

  TimingPair run() && {
    do {
      progressed_ = false;
      drop_items();
      for (size_t side = 0; side < runs_.size(); ++side) {
        drop_repeats(side);
        join_ticks(side);
        restore_order(side);
      }
    } while (progressed_);
    return std::move(runs_);
  }

 private:
  template <class Change>
  bool attempt(const Change& change) {
    if (spent_ > kShrinkBudget) return false;
    TimingPair smaller = runs_;
    change(smaller);
    spent_ += kTrialOverhead;
    for (const std::vector<Arrival>& tick : smaller[0].ticks) spent_ += tick.size();
    if (!still_differ_(smaller)) return false;
    runs_ = std::move(smaller);
    return progressed_ = true;
  }

  std::vector<Arrival> items() const {
    std::set<Arrival> all;
    for (const std::vector<Arrival>& tick : runs_[0].ticks) all.insert(tick.begin(), tick.end());
    return {all.begin(), all.end()};
  }

  void drop_items() {
    std::vector<Arrival> left = items();
    for (size_t stride = (left.size() + 1) / 2; stride > 0; stride /= 2) {
      for (size_t first = 0; first < left.size();) {
        const Arrival low = left[first];
        const Arrival high = left[std::min(first + stride, left.size()) - 1];
        const auto dropped = [&](Arrival arrival) { return low <= arrival && arrival <= high; };
        const bool gone = attempt([&](TimingPair& runs) {
          for (Timing& run : runs) {
            for (std::vector<Arrival>& tick : run.ticks) std::erase_if(tick, dropped);
          }
        });
        if (gone) {
          std::erase_if(left, dropped);
        } else {
          first += stride;
        }
      }
    }
  }

  void drop_repeats(size_t side) {
    std::set<Arrival> seen;
    for (size_t tick = 0; tick < runs_[side].ticks.size(); ++tick) {
      for (size_t i = 0; i < runs_[side].ticks[tick].size();) {
        const auto drop = [&](TimingPair& runs) {
          std::vector<Arrival>& arrivals = runs[side].ticks[tick];
          arrivals.erase(arrivals.begin() + static_cast<ptrdiff_t>(i));
        };
        if (seen.insert(runs_[side].ticks[tick][i]).second || !attempt(drop)) ++i;
      }
    }
  }

  void join_ticks(size_t side) {
    for (size_t tick = runs_[side].ticks.size() - 1; tick > 0; --tick) {
      attempt([&](TimingPair& runs) {
        std::vector<std::vector<Arrival>>& ticks = runs[side].ticks;
        ticks[tick - 1].insert(ticks[tick - 1].end(), ticks[tick].begin(), ticks[tick].end());
        ticks.erase(ticks.begin() + static_cast<ptrdiff_t>(tick));
      });
    }
  }

  void restore_order(size_t side) {
    for (size_t tick = 0; tick < runs_[side].ticks.size(); ++tick) {
      if (std::ranges::is_sorted(runs_[side].ticks[tick])) continue;
      attempt([&](TimingPair& runs) { std::ranges::sort(runs[side].ticks[tick]); });
    }
  }

  TimingPair runs_;
  const std::function<bool(const TimingPair&)>& still_differ_;
  size_t spent_ = 0;
  bool progressed_ = false;
};

}  // namespace

TimingPair shrink(TimingPair runs, const std::function<bool(const TimingPair&)>& still_differ) {
  return Shrinker(std::move(runs), still_differ).run();
}

}  // namespace hfc::simulation
