// Option<T>. None holds a default T, so an Option is as trivial to copy as its T.
#pragma once

#include "hf/values/generic.h"

namespace hf {

template <class T>
class Option {
 public:
  Option() = default;
  explicit Option(T value) : value_(std::move(value)), some_(true) {}

  bool has_value() const { return some_; }
  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

  // As a collection of at most one item.
  size_t size() const { return some_; }
  const T* begin() const { return &value_; }
  const T* end() const { return &value_ + some_; }

  bool equals(const Option& other) const {
    return some_ == other.some_ && (!some_ || hf::equal(value_, other.value_));
  }
  int compare(const Option& other) const {
    return some_ && other.some_ ? hf::compare(value_, other.value_) : some_ - other.some_;
  }
  u64 hash_onto(u64 seed) const { return some_ ? hf::hash_onto(seed + 1, value_) : mix(seed, 0); }
  void encode(Bytes& out) const {
    out.put(some_);
    if (some_) hf::encode(out, value_);
  }
  void decode(Reader& in) { *this = decoded<bool>(in) ? Option(decoded<T>(in)) : Option(); }
  static Shape shape() { return make_shape(Shape::Kind::Option, {&shape_of<T>}); }

 private:
  T value_{};
  bool some_ = false;
};

template <class T>
Option<T> some(T value) {
  return Option<T>(std::move(value));
}

// A copy of what a lookup found.
template <class T>
Option<T> option_of(const T* found) {
  return found ? Option<T>(*found) : Option<T>();
}

}  // namespace hf
