// rolling(): an aggregate over each key's last rows. The oldest row is taken out again with a
// weight of -1, so the work per row does not grow with the length.
#pragma once

#include "hf/analytics/deque.h"
#include "hf/analytics/retractable.h"
#include "hf/state/table.h"

namespace hf {
namespace agg {

// These rely on rows leaving one at a time, in the order in which they came.

// min() and max(): only rows that no later one beats can ever be the best.
template <class T, class End>
struct SlidingBest {
  Deque<T> candidates;

  void add(const T& x, i64 weight) {
    if (weight > 0) {
      while (!candidates.empty() && End::better(x, candidates.back())) candidates.pop_back();
      candidates.push(x);
    } else if (hf::equal(candidates.front(), x)) {
      candidates.pop_front();
    }
  }
  Option<T> result() const { return option_of(candidates.empty() ? nullptr : &candidates.front()); }
};

template <class T>
struct SlidingRows {
  Deque<T> rows;

  void add(const T& x, i64 weight) { weight > 0 ? rows.push(x) : rows.pop_front(); }
  Option<T> first() const { return option_of(rows.empty() ? nullptr : &rows.front()); }
  Option<T> last() const { return option_of(rows.empty() ? nullptr : &rows.back()); }
  Vec<T> collect() const { return Vec<T>(rows.begin(), rows.size()); }
};

}  // namespace agg

// `Measured` holds what one row gives to the aggregate calls.
template <class K, class Measured, class State>
class Rolling {
 public:
  Rolling(i64 length, Site site) : length_(length) {
    if (length < 1) fail(site, "rolling() needs at least 1 row, not " + to_string(length).str());
  }

  // Calls add(state, measured, weight) for the row that leaves and the one that comes. The result
  // lasts until the next call.
  template <class Add>
  const State& push(const K& key, Measured measured, const Add& add) {
    Group& group = groups_[groups_.add(key).id];
    if (group.loaded) [[unlikely]]
      add_loaded(group, add);
    if (group.rows.size() == length_) {
      add(group.state, group.rows.front(), -1);
      group.rows.pop_front();
    }
    add(group.state, measured, 1);
    group.rows.push(std::move(measured));
    return group.state;
  }

  void clear() { groups_.clear(); }
  size_t bytes() const {
    size_t total = groups_.bytes();
    for (const auto& entry : groups_.entries()) total += entry._1.rows.size() * sizeof(Measured);
    return total;
  }

  // Only the rows are saved. A key's accumulators are made again when its next row comes.
  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const Pair<K, Group>& entry : groups_.entries()) {
        for (const Measured& measured : entry._1.rows) put(entry._0, measured);
      }
    };
    stores.rows("", Schema<K, Measured>{"key, arguments"}, list,
                [&](const K& key, const Measured& measured) {
                  Group& group = groups_[groups_.add(key).id];
                  if (group.rows.size() == length_) fail_decoding("a key has too many rows");
                  group.rows.push(measured);
                  group.loaded = true;
                });
  }

 private:
  struct Group {
    Deque<Measured> rows;
    State state;
    bool loaded;  // Whether `state` has yet to see the rows.
  };

  template <class Add>
  [[gnu::cold, gnu::noinline]] static void add_loaded(Group& group, const Add& add) {
    for (const Measured& measured : group.rows) add(group.state, measured, 1);
    group.loaded = false;
  }

  size_t length_;
  Table<K, Group> groups_;
};

}  // namespace hf
