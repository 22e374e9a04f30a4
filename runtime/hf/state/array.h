// The growable array under all state. It moves its items without copying them, and large ones lie
// on huge pages, since page walks are much of what a random access costs.
#pragma once

#include <initializer_list>
#include <new>

#include "hf/values/generic.h"

namespace hf {

// Untyped memory.
class Block {
 public:
  Block() = default;
  Block(Block&& other) noexcept { swap(other); }
  Block& operator=(Block&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Block();

  static Block zeroed(size_t bytes);
  // At least doubles, keeping the contents.
  void grow(size_t least_bytes);

  char* data() const { return data_; }
  size_t bytes() const { return bytes_; }
  void swap(Block& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
  }

 private:
  char* data_ = nullptr;
  size_t bytes_ = 0;
};

template <class T>
struct Span {
  T* first = nullptr;
  size_t size = 0;

  T& operator[](size_t i) const { return first[i]; }
  T* begin() const { return first; }
  T* end() const { return first + size; }
};

// An argument: a list in braces, or any container whose items lie together.
template <class T>
struct Listed : Span<const T> {
  Listed(std::initializer_list<T> items = {}) : Span<const T>{std::data(items), items.size()} {}
  template <class Items>
  requires std::is_same_v<typename Items::value_type, T> Listed(const Items& items)
      : Span<const T>{items.data(), items.size()} {}
};

// Without the asm, g++ takes a function that only prefetches for one that does nothing.
[[gnu::always_inline]] inline void fetch_ahead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// Puts an item back to its default, which is all zeros.
template <class T>
void reset(T& item) {
  item.~T();
  std::memset(static_cast<void*>(&item), 0, sizeof item);
}

// T must bear being moved with memcpy, and have all zeros as its default. So does Array itself.
template <class T>
class Array {
 public:
  Array() = default;
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() { truncate(0); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  size_t bytes() const { return size_ * sizeof(T); }
  T* begin() const { return reinterpret_cast<T*>(block_.data()); }
  T* end() const { return begin() + size_; }
  T& operator[](size_t i) const { return begin()[i]; }
  T& back() const { return end()[-1]; }

  void reserve(size_t more) {
    const size_t needed = (size_ + more) * sizeof(T);
    if (needed > block_.bytes()) [[unlikely]]
      block_.grow(needed);
  }
  // Makes an item from its fields, which must not lie in this array.
  template <class... Fields>
  void push(Fields&&... fields) {
    reserve(1);
    new (end()) T{std::forward<Fields>(fields)...};
    ++size_;
  }
  // Adds default items, and gives the index of the first.
  size_t extend(size_t count) {
    reserve(count);
    if (count != 0) std::memset(static_cast<void*>(end()), 0, count * sizeof(T));
    size_ += count;
    return size_ - count;
  }
  // Likewise for plain items, which the caller sets.
  size_t extend_unset(size_t count) {
    reserve(count);
    size_ += count;
    return size_ - count;
  }
  T pop() {
    T last = std::move(back());
    truncate(size_ - 1);
    return last;
  }
  void truncate(size_t size) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (size_t i = size; i < size_; ++i) begin()[i].~T();
    }
    size_ = size;
  }
  // Keeps the memory for the next use, unless this one needed little of it.
  void clear() {
    const bool oversized = block_.bytes() > kKeptBytes && bytes() < block_.bytes() / 16;
    truncate(0);
    if (oversized) block_ = Block();
  }
  void swap(Array& other) noexcept {
    block_.swap(other.block_);
    std::swap(size_, other.size_);
  }

 private:
  static constexpr size_t kKeptBytes = size_t{1} << 20;

  Block block_;
  size_t size_ = 0;
};

}  // namespace hf
