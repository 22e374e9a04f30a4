// A priority queue.
#pragma once

#include "hf/state/stores.h"

namespace hf {

// A binary heap of pairs, the least first half on top.
template <class Priority, class T>
class Heap {
 public:
  bool empty() const { return entries_.empty(); }
  const Pair<Priority, T>& top() const { return entries_[0]; }

  const Pair<Priority, T>* begin() const { return entries_.begin(); }
  const Pair<Priority, T>* end() const { return entries_.end(); }

  void push(const Priority& priority, const T& item) {
    entries_.push(priority, item);
    for (size_t at = entries_.size() - 1; at > 0 && before(at, (at - 1) / 2); at = (at - 1) / 2) {
      std::swap(entries_[at], entries_[(at - 1) / 2]);
    }
  }

  Pair<Priority, T> pop() {
    std::swap(entries_[0], entries_.back());
    Pair<Priority, T> least = entries_.pop();
    for (size_t at = 0, child = 1; child < entries_.size(); at = child, child = 2 * at + 1) {
      if (child + 1 < entries_.size() && before(child + 1, child)) ++child;
      if (!before(child, at)) break;
      std::swap(entries_[at], entries_[child]);
    }
    return least;
  }

  void clear() { entries_.clear(); }
  size_t bytes() const { return entries_.bytes(); }
  // Pushed in the order in which they lie, entries come to lie as they did, ties included.
  template <class KeyOf = FirstColumn>
  void checkpoint(Stores& stores, const char* part, const KeyOf& key_of = {}) {
    const auto list = [&](auto put) {
      for (const Pair<Priority, T>& entry : entries_) put(entry._0, entry._1);
    };
    stores.rows(
        part, Schema<Priority, T>{"time, item"}, list,
        [&](const Priority& priority, const T& item) { push(priority, item); }, key_of);
  }

 private:
  bool before(size_t a, size_t b) const { return hf::less(entries_[a]._0, entries_[b]._0); }

  Array<Pair<Priority, T>> entries_;
};

}  // namespace hf
