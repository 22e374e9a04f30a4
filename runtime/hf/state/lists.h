// Many small collections in one array: the rows that a join keeps under each key.
//
// A list's rows are contiguous, in a block whose size is the next power of two; blocks that are
// given up are reused. A list that is searched and has grown long becomes a table of its own, so
// one key with a million values costs no more than a million keys. Either way a new row
// goes last, and the last takes the place of one that is removed, so adding a list's rows in their
// order gives a list that behaves in the same way.
#pragma once

#include "hf/state/growing_set.h"
#include "hf/values/error.h"

namespace hf {

struct List {
  u32 at;
  u32 size;
};

// Rows are pairs of a value V and something more, C: a count, or Unit.
template <class V, class C>
class Lists {
 public:
  using Entry = Pair<V, C>;

  Span<Entry> operator[](List list) const {
    if (list.size == kLong) [[unlikely]]
      return long_[list.at].entries();
    return {rows_.begin() + list.at, list.size};
  }
  void prefetch(List list) const { fetch_ahead(rows_.begin() + list.at); }
  void prefetch(List list, const V& value) const {
    list.size == kLong ? long_[list.at].prefetch(value) : prefetch(list);
  }

  // For lists that are never searched.
  Entry& append(List& list, const V& value) {
    if ((list.size & (list.size - 1)) == 0) move(list, list.size, size_class(list.size + 1));
    Entry& row = rows_[list.at + list.size++];
    row = {value, {}};
    return row;
  }

  struct Place {
    Entry& row;
    bool fresh;
  };
  Place find_or_add(List& list, const V& value) {
    if (list.size != kLong) [[likely]] {
      for (Entry& row : (*this)[list]) {
        if (hf::equal(row._0, value)) return {row, false};
      }
      if (list.size < kLongest) return {append(list, value), true};
    }
    return find_or_add_in_long(list, value);
  }

  void remove(List& list, Entry& row) {
    if (list.size == kLong) [[unlikely]] {
      Long& table = long_[list.at];
      table.erase_and_fill(row);
      table.empty() ? release(list) : table.shrink();
      return;
    }
    Entry& last = rows_[list.at + list.size - 1];
    std::swap(row, last);
    reset(last);
    const u32 size = list.size - 1;
    if (size == 0) return release(list);
    if ((size & (size - 1)) == 0) move(list, size, size_class(size));
    list.size = size;
  }

  [[gnu::noinline]] void release(List& list) {
    if (list.size == kLong) {
      reset(long_[list.at]);
      unused_long_.push(list.at);
    } else if (list.size != 0) {
      for (Entry& row : (*this)[list]) reset(row);
      unused_[size_class(list.size)].push(list.at);
    }
    list = {};
  }

  void clear() {
    if (rows_.empty()) return;
    rows_.clear();
    long_.clear();
    unused_long_.clear();
    for (Array<u32>& blocks : unused_) blocks.truncate(0);
  }

  size_t bytes() const {
    size_t total = rows_.bytes();
    for (const Long& table : long_) total += table.bytes();
    return total;
  }

 private:
  // Rows without a count never leave.
  using Long = std::conditional_t<std::is_same_v<C, Unit>, SetOfAdded<V, false>, Table<V, C>>;

  static constexpr u32 kLong = ~u32{0};  // As a size: `at` is an index in long_.
  static constexpr u32 kLongest = tuned(sizeof(Entry) <= 16 ? 32 : 16, 2);

  // Blocks of class n have 2^n places.
  static u32 size_class(u32 size) { return size <= 1 ? 0 : 32 - __builtin_clz(size - 1); }

  // Plain rows are always written before they are read.
  size_t new_block(size_t size) {
    return std::is_trivially_copyable_v<Entry> ? rows_.extend_unset(size) : rows_.extend(size);
  }

  // Moves the first `count` rows to a block of another class.
  void move(List& list, u32 count, u32 to_class) {
    Array<u32>& unused = unused_[to_class];
    const size_t at = unused.empty() ? new_block(size_t{1} << to_class) : unused.pop();
    if (rows_.size() >= kLong / 2) throw Error("error: one side of a join holds too many rows");
    for (u32 i = 0; i < count; ++i) rows_[at + i] = std::move(rows_[list.at + i]);
    if (list.size != 0) unused_[size_class(list.size)].push(list.at);
    list.at = static_cast<u32>(at);
  }

  [[gnu::noinline]] Place find_or_add_in_long(List& list, const V& value) {
    if (list.size != kLong) {
      const u32 index =
          unused_long_.empty() ? static_cast<u32>(long_.extend(1)) : unused_long_.pop();
      for (const Entry& row : (*this)[list]) {
        const u32 id = long_[index].add(row._0).id;
        long_[index].entries()[id]._1 = row._1;
      }
      release(list);
      list = {index, kLong};
    }
    const Found found = long_[list.at].add(value);
    return {long_[list.at].entries()[found.id], found.fresh};
  }

  Array<Entry> rows_;
  Array<u32> unused_[32];
  Array<Long> long_;
  Array<u32> unused_long_;
};

}  // namespace hf
