// Where encoded values are written to and read from.
#pragma once

#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "hf/values/scalars.h"

namespace hf {

// A growing buffer.
class Bytes {
 public:
  Bytes() = default;
  Bytes(Bytes&& other) noexcept { swap(other); }
  Bytes& operator=(Bytes&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Bytes() { std::free(begin_); }

  size_t size() const { return end_ - begin_; }
  bool empty() const { return end_ == begin_; }
  char* data() { return begin_; }
  std::string_view view() const { return {begin_, size()}; }
  void clear() { end_ = begin_; }
  void truncate(size_t size) { end_ = begin_ + size; }

  // Adds `count` bytes, for the caller to fill.
  char* extend(size_t count) {
    if (count > static_cast<size_t>(limit_ - end_)) grow(count);
    end_ += count;
    return end_ - count;
  }
  void append(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  template <class Plain>
  void put(Plain value) {
    std::memcpy(extend(sizeof value), &value, sizeof value);
  }

 private:
  void swap(Bytes& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }
  void grow(size_t more);

  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

// Throws hf::Error: the bytes are not the encoding of a value.
[[noreturn, gnu::cold]] void fail_decoding(const char* cause);

// A cursor over bytes that it does not own, and never reads beyond.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  size_t left() const { return end_ - at_; }
  bool done() const { return at_ == end_; }
  std::string_view rest() const { return {at_, left()}; }

  std::string_view take(size_t count) {
    if (count > left()) fail_decoding("it ends too soon");
    at_ += count;
    return {at_ - count, count};
  }
  template <class Plain>
  Plain get() {
    Plain value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  const char* at_;
  const char* end_;
};

}  // namespace hf
