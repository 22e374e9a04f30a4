// Reverse<T>: a T in the opposite order, for sorting downwards. It is hashed and encoded as a T.
#pragma once

#include "hf/values/tuple.h"

namespace hf {

template <class T>
struct Reverse {
  T value;
  HF_FIELDS(value)
  static Shape shape() { return shape_of<T>(); }

  int compare(const Reverse& other) const { return hf::compare(other.value, value); }
};

}  // namespace hf
