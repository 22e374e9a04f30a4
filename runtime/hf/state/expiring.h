// persist_until(): items in a heap by time, so that forgetting costs only for those forgotten.
#pragma once

#include "hf/state/heap.h"
#include "hf/values/option.h"

namespace hf {

template <class T, class Time>
class Expiring {
 public:
  void push(const Time& time, const T& item) { arrived_.push(time, item); }
  void advance(const Time& time) {
    if (!expired(time)) clock_ = some(time);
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
    kept_.checkpoint(stores, "");
    stores.value("clock", clock_);
  }

 private:
  bool expired(const Time& time) const { return clock_.has_value() && !hf::less(*clock_, time); }

  Array<Pair<Time, T>> arrived_;
  Heap<Time, T> kept_;
  Option<Time> clock_;
};

}  // namespace hf
