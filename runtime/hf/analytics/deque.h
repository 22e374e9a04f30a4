// A double-ended queue that may be part of a group's state.
#pragma once

#include "hf/values/vec.h"

namespace hf {

template <class T>
class Deque {
 public:
  size_t size() const { return items_.size() - head_; }
  bool empty() const { return size() == 0; }
  const T* begin() const { return items_.begin() + head_; }
  const T* end() const { return items_.end(); }
  const T& front() const { return items_[head_]; }
  const T& back() const { return *items_.last(); }

  void push(T item) { items_.push(std::move(item)); }
  void pop_back() { items_.pop(); }
  // Items that have left are dropped together, once they outnumber the others.
  void pop_front() {
    if (++head_ > size() + kSlack) items_.drop_front(std::exchange(head_, 0));
  }

 private:
  static constexpr size_t kSlack = 2;

  Vec<T> items_;
  u64 head_ = 0;
};

}  // namespace hf
