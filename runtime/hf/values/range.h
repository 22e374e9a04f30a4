// Collections that need no heap, for expressions whose items are only looked at in passing.
#pragma once

#include "hf/values/error.h"
#include "hf/values/vec.h"

namespace hf {

// The most items in a range that is used other than by `for` or `contains`.
inline constexpr u64 kMaxRange = 1'000'000'000;
[[noreturn, gnu::cold]] void fail_range(Site site);

// The integers from `first` to `last`, both included.
template <class T>
struct Range {
  using Item = T;
  T first;
  T last;

  // An Iterator is its own end, since the value after `last` may not exist.
  struct Iterator {
    T at;
    T last;
    bool done;
    T operator*() const { return at; }
    void operator++() {
      done = at == last;
      at = static_cast<T>(static_cast<u64>(at) + 1);
    }
    bool operator!=(const Iterator&) const { return !done; }
  };
  Iterator begin() const { return {first, last, first > last}; }
  Iterator end() const { return begin(); }

  size_t size() const { return first > last ? 0 : span() + 1; }
  bool contains(T value) const { return value >= first && value <= last; }
  Range limited(Site site) const {
    if (first <= last && span() >= kMaxRange) fail_range(site);
    return *this;
  }
  operator Vec<T>() const {
    Vec<T> all;
    all.reserve(size());
    for (const T item : *this) all.push(item);
    return all;
  }

 private:
  u64 span() const { return static_cast<u64>(last) - static_cast<u64>(first); }
};

template <class T>
Range<T> range_inclusive(T first, T last) {
  return {first, last};
}
template <class T>
Range<T> range(T from, T to) {
  return from < to ? Range<T>{from, static_cast<T>(to - 1)} : Range<T>{1, 0};
}

// A list written out in full.
template <class T, size_t count>
struct FixedList {
  using Item = T;
  T items[count];

  size_t size() const { return count; }
  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  operator Vec<T>() const { return Vec<T>(items, count); }
};

}  // namespace hf
