// An ordered multiset: each distinct value with its count.
//
// Values lie in sorted runs of bounded length, under one sorted array of runs. That is a B-tree of
// two levels: a lookup in a million values misses the cache a few times, not twenty.
#pragma once

#include "hf/values/tuning.h"
#include "hf/values/tuple.h"
#include "hf/values/vec.h"

namespace hf::agg {

// How many of `items`, from the start, satisfy `holds`.
template <class T, class Holds>
size_t partition_point(const Vec<T>& items, const Holds& holds) {
  if (items.empty()) return 0;
  const T* from = items.begin();
  for (size_t left = items.size(); left > 1; left -= left / 2) {
    from += holds(from[left / 2 - 1]) ? left / 2 : 0;
  }
  return from - items.begin() + holds(*from);
}

template <class T>
class Multiset {
 public:
  using Entry = Pair<T, i64>;

  i64 distinct() const { return distinct_; }
  const Entry* first() const { return runs_.empty() ? nullptr : runs_[0].entries.first(); }
  const Entry* last() const { return runs_.empty() ? nullptr : runs_.last()->entries.last(); }

  // The nearest entries on either side of a value, or null.
  const Entry* below(const T& value) const {
    const Place at = locate(value);
    if (at.index > 0) return &runs_[at.run].entries[at.index - 1];
    return at.run > 0 ? runs_[at.run - 1].entries.last() : nullptr;
  }
  const Entry* above(const T& value) const {
    const Place at = locate(value);
    const size_t next = at.index + at.found;
    if (!runs_.empty() && next < runs_[at.run].entries.size()) return &runs_[at.run].entries[next];
    return at.run + 1 < runs_.size() ? runs_[at.run + 1].entries.first() : nullptr;
  }
  i64 count(const T& value) const {
    const Place at = locate(value);
    return at.found ? runs_[at.run].entries[at.index]._1 : 0;
  }

  void add(const T& value, i64 weight) {
    if (weight == 0) return;
    if (runs_.empty()) runs_.push({});
    const Place at = locate(value);
    Vec<Entry>& entries = runs_.edit()[at.run].entries;
    if (!at.found) {
      entries.insert(at.index, {value, weight});
      ++distinct_;
      if (entries.size() == kLongestRun) split(at.run);
    } else if (i64& count = entries.edit()[at.index]._1;
               (count = wrapping_add(count, weight)) == 0) {
      entries.remove(at.index);
      --distinct_;
      if (entries.size() < kShortestRun) dissolve(at.run);
    }
  }

  // Calls visit(value, count), in order.
  void for_each(const auto& visit) const {
    for (const Run& run : runs_) {
      for (const Entry& entry : run.entries) visit(entry._0, entry._1);
    }
  }

  // As a map from each value to its count.
  void encode(Bytes& out) const {
    out.put(static_cast<u32>(distinct_));
    for_each([&](const T& value, i64 count) { hf::encode(out, value), hf::encode(out, count); });
  }
  void decode(Reader& in) {
    *this = {};
    for (const Entry& entry : decoded<Vec<Entry>>(in)) add(entry._0, entry._1);
  }
  static Shape shape() { return make_shape(Shape::Kind::Map, {&shape_of<T>, &shape_of<i64>}); }

 private:
  static constexpr size_t kLongestRun = tuned(128, 4);
  static constexpr size_t kShortestRun = tuned(kLongestRun / 8, 2);  // Unless it is the only one.

  struct Run {
    T from;  // At most its own values, and above those of earlier runs. Unused in the first.
    Vec<Entry> entries;
  };
  struct Place {
    size_t run;
    size_t index;
    bool found;
  };

  Place locate(const T& value) const {
    if (runs_.empty()) return {};
    const size_t run =
        partition_point(runs_,
                        [&](const Run& each) {
                          return &each == runs_.begin() || !hf::less(value, each.from);
                        }) -
        1;
    const Vec<Entry>& entries = runs_[run].entries;
    const size_t index =
        partition_point(entries, [&](const Entry& entry) { return hf::less(entry._0, value); });
    return {run, index, index < entries.size() && hf::equal(entries[index]._0, value)};
  }

  [[gnu::noinline]] void split(size_t run) {
    const Vec<Entry> all = std::move(runs_.edit()[run].entries);
    const size_t half = all.size() / 2;
    runs_.edit()[run].entries = Vec<Entry>(all.begin(), half);
    runs_.insert(run + 1, {all[half]._0, Vec<Entry>(all.begin() + half, all.size() - half)});
  }

  // Joins a short run to a neighbour, so that memory follows the number of values.
  [[gnu::noinline]] void dissolve(size_t run) {
    if (distinct_ == 0) runs_ = {};
    if (runs_.size() < 2) return;
    const size_t left = run == 0 ? 0 : run - 1;
    const Run right = runs_.remove(left + 1);
    Vec<Entry>& entries = runs_.edit()[left].entries;
    for (const Entry& entry : right.entries) entries.push(entry);
    if (entries.size() >= kLongestRun) split(left);
  }

  Vec<Run> runs_;
  i64 distinct_ = 0;
};

}  // namespace hf::agg
