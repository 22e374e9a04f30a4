// Items kept for a later tick: by defer_tick() for the next, and by a replay for all.
#pragma once

#include "hf/state/counts.h"

namespace hf {

template <class T>
void checkpoint_items(Stores& stores, Array<T>& items) {
  const auto list = [&](auto put) {
    for (const T& item : items) put(item);
  };
  stores.rows("", Schema<T>{"item"}, list, [&](T& item) { items.push(std::move(item)); });
}

// Every item so far, in order.
template <class T>
class Log {
 public:
  void push(const T& item) { items_.push(item); }
  void rewind() { played_ = 0; }
  bool pending() const { return played_ < items_.size(); }

  // Emits what it has not since rewind(). Items that come round a cycle meanwhile wait.
  template <class Emit>
  void play(const Emit& emit) {
    for (const size_t end = items_.size(); played_ < end;) emit(T(items_[played_++]));
  }

  void clear() { items_.clear(); }
  size_t bytes() const { return items_.bytes(); }
  void checkpoint(Stores& stores) { checkpoint_items(stores, items_); }

 private:
  Array<T> items_;
  size_t played_ = 0;
};

// For items, and for Δ+, whose items stay once they have come.
template <class T, bool Stays>
class Deferred {
 public:
  void push(const T& item) {
    next_.push(item);
    holds_ = true;
  }
  template <class Emit>
  void release(const Emit& emit) {
    for (const T& item : due_) emit(item);
  }
  void start_tick() {
    due_.clear();
    due_.swap(next_);
    holds_ = Stays && holds_;
  }

  // Whether the next tick gets any item.
  bool holds() const { return holds_; }
  size_t bytes() const { return next_.bytes(); }
  void checkpoint(Stores& stores) {
    checkpoint_items(stores, next_);
    stores.value("holds", holds_);
  }

 private:
  Array<T> due_, next_;
  bool holds_ = false;
};

// For Δ±. Differences that cancel must not go round a loop for ever, so they are added up.
template <class T>
class DeferredChanges {
 public:
  explicit DeferredChanges(Site site) : due_(site), next_(site) {}

  void push(const T& item, i64 diff) {
    if (next_.push(item, diff)) next_.absorb();
    total_ += diff;
  }
  template <class Emit>
  void release(const Emit& emit) {
    due_.release(Phase::Delete, emit);
    due_.release(Phase::Insert, emit);
  }
  void start_tick() { std::swap(due_, next_); }

  bool holds() const { return total_ > 0; }
  size_t bytes() const { return next_.bytes(); }
  void checkpoint(Stores& stores) {
    next_.checkpoint(stores);
    stores.wide_value("total", total_);
  }

 private:
  Counts<T> due_, next_;
  i128 total_ = 0;
};

}  // namespace hf
