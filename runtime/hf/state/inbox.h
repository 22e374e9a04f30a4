// Where rows wait for a keyed operator, until there are enough to look up together.
#pragma once

#include "hf/state/table.h"
#include "hf/state/weights.h"

namespace hf {

template <class K, class V = Unit, class W = One>
struct Row {
  K key;
  [[no_unique_address]] V value = {};
  [[no_unique_address]] W weight = {};
};

template <class R>
class Inbox {
 public:
  bool empty() const { return waiting_.empty(); }

  // Gives whether this is a good moment to drain.
  template <class... Fields>
  bool push(Fields&&... fields) {
    waiting_.push(std::forward<Fields>(fields)...);
    return waiting_.size() >= kBlock && taken_.empty();
  }

  // Calls take(rows) on each block. Rows that are pushed meanwhile, round a cycle, wait on.
  template <class Take>
  void drain(const Take& take) {
    if (waiting_.empty()) return;
    for (Span<R> rows = block_after({}); rows.size != 0; rows = block_after(rows)) take(rows);
  }

 private:
  // Out of line, since drain() is compiled once for every operator.
  [[gnu::noinline]] Span<R> block_after(Span<R> last) {
    if (last.size == 0) taken_.swap(waiting_);
    R* const first = last.size == 0 ? taken_.begin() : last.end();
    const size_t left = taken_.end() - first;
    if (left == 0) taken_.clear();
    return {first, left < kBlock ? left : kBlock};
  }

  Array<R> waiting_, taken_;
};

// Items on their way round a loop that has no other operator to hold them.
template <class T, class W>
class LoopQueue {
 public:
  void push(const T& item, W weight = {}) { inbox_.push(item, Unit{}, weight); }
  bool pending() const { return !inbox_.empty(); }

  template <class Emit>
  void run(const Emit& emit) {
    inbox_.drain([&](Span<Row<T, Unit, W>> rows) {
      for (const Row<T, Unit, W>& row : rows) {
        if constexpr (std::is_same_v<W, One>) {
          emit(row.key);
        } else {
          emit(row.key, row.weight);
        }
      }
    });
  }
  static size_t bytes() { return 0; }

 private:
  Inbox<Row<T, Unit, W>> inbox_;
};

}  // namespace hf
