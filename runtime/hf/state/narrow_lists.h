// Lists (lists.h) of rows that are made of 64-bit integers, in half the room while those are small.
// A list moves to the full width, by itself, when it gets a row that needs that.
#pragma once

#include "hf/state/lists.h"

namespace hf {

// Two such values are equal just if their bytes are.
template <class V>
concept MadeOfWords = std::has_unique_object_representations_v<V> && alignof(V) >= sizeof(i64) &&
                      sizeof(V) <= 16 * sizeof(i64);

// It knows only how many words a row has, so all types of that size share its code.
template <size_t N, bool Distinct>
class NarrowLists {
  template <class Word>
  struct Words {
    Word words[N];

    bool equals(const Words& other) const {
      return __builtin_memcmp(this, &other, sizeof other) == 0;
    }
    u64 hash_onto(u64 seed) const {
      for (const Word word : words) seed = mix(seed, word);
      return seed;
    }
    template <class Other>
    Words<Other> as() const {
      Words<Other> other;
      for (size_t i = 0; i < N; ++i) other.words[i] = static_cast<Other>(words[i]);
      return other;
    }
  };

 public:
  using Row = Words<i64>;

  struct View {
    Row operator[](size_t i) const { return wide ? wide[i]._0 : narrow[i]._0.template as<i64>(); }

    const Pair<Words<i32>, Unit>* narrow;
    const Pair<Row, Unit>* wide;
    size_t size;
  };
  View operator[](List list) const {
    if (is_wide(list)) {
      const auto rows = wide_[unmarked(list)];
      return {nullptr, rows.first, rows.size};
    }
    const auto rows = narrow_[list];
    return {rows.first, nullptr, rows.size};
  }

  // Gives false if the list is distinct, and has the row already.
  [[gnu::always_inline]] bool add(List& list, const Row& row) {
    const Words<i32> narrowed = row.template as<i32>();
    const bool fits = !is_wide(list) && narrowed.template as<i64>().equals(row);
    return fits ? add(narrow_, list, narrowed) : add_wide(list, row);
  }

  void prefetch(List list) const {
    is_wide(list) ? wide_.prefetch(unmarked(list)) : narrow_.prefetch(list);
  }
  void prefetch(List list, const Row& row) const {
    is_wide(list) ? wide_.prefetch(unmarked(list), row)
                  : narrow_.prefetch(list, row.template as<i32>());
  }

  void release(List& list) {
    const bool was_wide = is_wide(list);
    list = unmarked(list);
    was_wide ? wide_.release(list) : narrow_.release(list);
  }
  void clear() { narrow_.clear(), wide_.clear(); }
  size_t bytes() const { return narrow_.bytes() + wide_.bytes(); }

 private:
  static constexpr u32 kWide = u32{1} << 31;  // In List::at.

  static bool is_wide(List list) { return list.at >= kWide; }
  static List unmarked(List list) { return {list.at & ~kWide, list.size}; }

  template <class V>
  static bool add(Lists<V, Unit>& lists, List& list, const V& row) {
    if constexpr (Distinct) return lists.find_or_add(list, row).fresh;
    lists.append(list, row);
    return true;
  }

  [[gnu::noinline]] bool add_wide(List& list, const Row& row) {
    List wide = is_wide(list) ? unmarked(list) : List{};
    if (!is_wide(list) && list.size != 0) {
      for (const auto& old : narrow_[list]) add(wide_, wide, old._0.template as<i64>());
      narrow_.release(list);
    }
    const bool is_new = add(wide_, wide, row);
    list = {wide.at | kWide, wide.size};
    return is_new;
  }

  Lists<Words<i32>, Unit> narrow_;
  Lists<Row, Unit> wide_;
};

}  // namespace hf
