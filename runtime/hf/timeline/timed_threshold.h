// unique() on a timeline, and with kMultiset the hiding of negative sums that timeline() does.
#pragma once

#include "hf/timeline/single_updates.h"
#include "hf/timeline/timed_reduce.h"

namespace hf {

template <class T, bool Distinct, size_t N, size_t M>
class TimedThreshold : public TimedReduce<T, Unit, i64, Unit, N, M> {
  using Base = TimedReduce<T, Unit, i64, Unit, N, M>;

 public:
  explicit TimedThreshold(Site site) : Base(site), site_(site) {}

  bool push(const T& item, Unit, const Timed<M>& weight) {
    if constexpr (kInCycle) {
      return Base::push(item, {}, weight);
    } else {
      return weight.diff != 0 && singles_.push(item, weight);
    }
  }

  [[gnu::noinline]] void absorb() {
    if constexpr (!kInCycle) {
      singles_.absorb([&](const T& item, const Timed<N>& weight) { Base::push(item, {}, weight); },
                      [&](const T& item, const Timed<N>& weight) { Base::recall(item, weight); });
    }
    // To a set, one more copy of what is there anyway makes no difference.
    Base::absorb([](const auto& history, List updates, const Timed<M>& weight) {
      return Distinct && weight.diff > 0 && history.surely_holds(updates, weight.time);
    });
  }

  // Calls emit(item, weight).
  template <class Emit>
  void run(i64 round, const Emit& emit) {
    absorb();
    if constexpr (!kInCycle) singles_.give(emit);
    const Logic logic = {[&](i64& sum, Unit, i64 diff) { sum = add_counts(sum, diff, site_); },
                         [&](i64 sum, const Point<N>& time, const auto& give) {
                           if (sum < 0 && example_._1 == 0)
                             suspects_.push(this->current(), time.template resized<M>());
                           give(Unit{}, visible<Distinct>(sum));
                         }};
    Base::sweep_due(round, logic,
                    [&](const T& item, Unit, const Timed<M>& weight) { emit(item, weight); });
  }

  // A negative sum may be made good until its time is complete, after which it is compacted away.
  template <class Frontier>
  void end_tick(const Frontier& frontier) {
    if (frontier.compacts()) {
      review([&](const Point<M>& time) { return frontier.complete(time.template resized<N>()); });
    }
    Base::end_tick(frontier, [&](const T& item) { singles_.forget(item); });
  }
  void warn_of_negatives(Host& host) {
    review([](const Point<M>&) { return true; });
    NegativeSums(host, site_)(example_._0, example_._1);
  }

  size_t bytes() const { return Base::bytes() + singles_.bytes(); }
  void checkpoint(Stores& stores) {
    Base::checkpoint(stores);
    if constexpr (!kInCycle)
      singles_.checkpoint(stores, [&](const T& item) { this->add_key(item); });
    const auto list = [&](auto put) {
      for (const Pair<T, Point<M>>& suspect : suspects_) put(suspect._0, suspect._1);
    };
    stores.rows("negative", Schema<T, Point<M>>{"item, time"}, list,
                [&](const T& item, const Point<M>& time) { suspects_.push(item, time); });
    stores.value_of_each("example", example_, [](auto& own, const auto& saved) {
      if (own._1 == 0) own = saved;
    });
  }

 private:
  static constexpr bool kInCycle = M > N;

  template <class IsFinal>
  void review(const IsFinal& is_final) {
    for (const Pair<T, Point<M>>& suspect : Array<Pair<T, Point<M>>>(std::move(suspects_))) {
      const i64 sum = this->sum(suspect._0, suspect._1);
      if (sum >= 0 || example_._1 != 0) continue;
      is_final(suspect._1) ? void(example_ = {suspect._0, sum}) : suspects_.push(suspect);
    }
  }

  Site site_;
  SingleUpdates<T, N> singles_;        // Empty in a cycle, where most items are derived again.
  Array<Pair<T, Point<M>>> suspects_;  // Where a sum has been negative.
  Pair<T, i64> example_ = {};
};

}  // namespace hf
