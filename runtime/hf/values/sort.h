// A stable sort for values, which may be moved with memcpy. It costs far less to compile than
// <algorithm>, and takes linear time on items that are in order already.
#pragma once

#include <cstdlib>
#include <cstring>

#include "hf/values/heap.h"

namespace hf {
namespace detail {

template <class T>
void relocate(T* to, const T* from, size_t count = 1) {
  std::memmove(static_cast<void*>(to), static_cast<const void*>(from), count * sizeof(T));
}

template <class T, class Less>
void merge_sort(T* items, size_t count, T* spare, const Less& less) {
  if (count <= 8) {
    for (size_t next = 1; next < count; ++next) {
      relocate(spare, items + next);
      size_t at = next;
      for (; at > 0 && less(*spare, items[at - 1]); --at) relocate(items + at, items + at - 1);
      relocate(items + at, spare);
    }
    return;
  }
  const size_t half = count / 2;
  merge_sort(items, half, spare, less);
  merge_sort(items + half, count - half, spare, less);
  if (!less(items[half], items[half - 1])) return;
  relocate(spare, items, half);
  const T* left = spare;
  const T* right = items + half;
  T* out = items;
  while (left != spare + half && right != items + count) {
    const bool from_right = less(*right, *left);
    relocate(out++, from_right ? right : left);
    right += from_right;
    left += !from_right;
  }
  relocate(out, left, spare + half - left);
}

}  // namespace detail

// `less` must not throw.
template <class T, class Less>
void stable_sort(T* items, size_t count, const Less& less) {
  if (count < 2) return;
  T* spare = static_cast<T*>(reallocate(nullptr, count / 2 * sizeof(T)));
  detail::merge_sort(items, count, spare, less);
  std::free(spare);
}

}  // namespace hf
