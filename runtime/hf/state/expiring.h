// persist_until(): items in a heap by time, so that forgetting costs only for those forgotten.
#pragma once

#include "hf/exchange/stages.h"
#include "hf/state/heap.h"
#include "hf/values/option.h"

namespace hf {

template <class T, class Time>
class Expiring {
 public:
  void push(const Time& time, const T& item) { arrived_.push(time, item); }
  void advance(const Time& time) {
    if (expired(time)) return;
    clock_ = some(time);
    if (shared_by_ != nullptr) shared_by_->expect_hand_over();
  }

  // With several workers, any of them may move the clock, and tells the others.
  void share_by(Transit& transit) { shared_by_ = transit.is_used() ? &transit : nullptr; }
  void hand_over() { shared_by_->send_to_all(0, Time(*clock_)); }
  void adopt(Parcel& parcel) {
    parcel.for_each<Time>([&](const Time& time) {
      if (!expired(time)) clock_ = some(time);
    });
  }

  // Once the tick's items and clock are in: calls emit(item, difference).
  template <class Emit>
  void run(const Emit& emit) {
    while (!kept_.empty() && expired(kept_.top()._0)) emit(kept_.pop()._1, -1);
    for (const Pair<Time, T>& entry : arrived_) {
      if (expired(entry._0)) continue;
      kept_.push(entry._0, entry._1);
      emit(entry._1, 1);
    }
    arrived_.clear();
  }

  size_t bytes() const { return kept_.bytes(); }
  void checkpoint(Stores& stores) {
    kept_.checkpoint(stores, "", [](const auto& row) -> const T& { return row._1; });
    stores.value("clock", clock_);
  }

 private:
  bool expired(const Time& time) const { return clock_.has_value() && !hf::less(*clock_, time); }

  Array<Pair<Time, T>> arrived_;
  Heap<Time, T> kept_;
  Option<Time> clock_;
  Transit* shared_by_ = nullptr;
};

}  // namespace hf
