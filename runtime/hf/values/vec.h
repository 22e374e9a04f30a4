// Vec<T>: one pointer to a block of items, which copies share until one of them changes.
#pragma once

#include <initializer_list>
#include <new>

#include "hf/values/generic.h"
#include "hf/values/heap.h"
#include "hf/values/option.h"
#include "hf/values/sort.h"

namespace hf {

// The count that opens an encoded collection of Ts. One that the bytes cannot hold is refused
// before anything is allocated for it.
template <class T>
size_t decode_count(Reader& in) {
  const size_t count = in.get<u32>();
  if (count > in.left()) {
    Bytes smallest;
    hf::encode(smallest, T{});
    if (!smallest.empty() || count > kMaxLength) fail_decoding("a collection ends too soon");
  }
  return count;
}

template <class T>
class Vec {
 public:
  using Item = T;

  Vec() = default;
  Vec(std::initializer_list<T> items) : Vec(items.begin(), items.size()) {}
  explicit Vec(const T* items, size_t count) {
    reserve(count);
    for (size_t at = 0; at < count; ++at) new (block_->items() + block_->size++) T(items[at]);
  }
  Vec(const Vec& other) : block_(other.block_) {
    if (block_) block_->refs.retain();
  }
  Vec(Vec&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Vec& operator=(Vec other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Vec() {
    if (block_) release(block_);
  }

  size_t size() const { return block_ ? block_->size : 0; }
  bool empty() const { return size() == 0; }
  const T* begin() const { return block_ ? block_->items() : nullptr; }
  const T* end() const { return begin() + size(); }
  const T& operator[](size_t at) const { return block_->items()[at]; }
  const T* first() const { return empty() ? nullptr : begin(); }
  const T* last() const { return empty() ? nullptr : end() - 1; }
  bool contains(const T& wanted) const {
    for (const T& item : *this) {
      if (hf::equal(item, wanted)) return true;
    }
    return false;
  }

  // Makes the block this Vec's own, with room for `count` items.
  void reserve(size_t count) {
    if (block_ ? count > block_->capacity || !block_->refs.unique() : count > 0) rebuild(count);
  }
  // The items, to be changed.
  T* edit() {
    reserve(0);
    return block_ ? block_->items() : nullptr;
  }
  void push(T item) {
    reserve(size() + 1);
    new (block_->items() + block_->size++) T(std::move(item));
  }
  Option<T> pop() { return empty() ? Option<T>() : Option<T>(remove(size() - 1)); }
  void insert(size_t at, T item) {
    reserve(size() + 1);
    T* place = block_->items() + at;
    detail::relocate(place + 1, place, block_->size++ - at);
    new (place) T(std::move(item));
  }
  T remove(size_t at) {
    T* place = edit() + at;
    T item = std::move(*place);
    place->~T();
    detail::relocate(place, place + 1, --block_->size - at);
    return item;
  }
  void drop_front(size_t count) {
    T* items = edit();
    for (size_t at = 0; at < count; ++at) items[at].~T();
    if (count > 0) detail::relocate(items, items + count, block_->size -= static_cast<u32>(count));
  }
  void reverse() {
    T* items = edit();
    for (size_t at = 0; at < size() / 2; ++at) std::swap(items[at], items[size() - 1 - at]);
  }
  void sort() {
    stable_sort(edit(), size(), [](const T& a, const T& b) { return hf::less(a, b); });
  }

  bool equals(const Vec& other) const { return size() == other.size() && compare(other) == 0; }
  int compare(const Vec& other) const {
    if (block_ == other.block_) return 0;
    for (size_t at = 0; at < size() && at < other.size(); ++at) {
      if (const int order = hf::compare((*this)[at], other[at])) return order;
    }
    return hf::compare(size(), other.size());
  }
  u64 hash_onto(u64 seed) const {
    seed = mix(seed, size());
    for (const T& item : *this) seed = hf::hash_onto(seed, item);
    return seed;
  }
  void encode(Bytes& out) const {
    out.put(static_cast<u32>(size()));
    for (const T& item : *this) hf::encode(out, item);
  }
  void decode(Reader& in) {
    const size_t count = decode_count<T>(in);
    *this = Vec();
    reserve(count);
    for (size_t at = 0; at < count; ++at) push(decoded<T>(in));
  }
  static Shape shape() { return make_shape(Shape::Kind::Vec, {&shape_of<T>}); }

 private:
  struct alignas(16) Block {
    RefCount refs;
    u32 size;
    u32 capacity;
    T* items() { return reinterpret_cast<T*>(this + 1); }
  };

  [[gnu::noinline]] static void release(Block* block) {
    if (!block->refs.release()) return;
    for (size_t at = 0; at < block->size; ++at) block->items()[at].~T();
    std::free(block);
  }

  [[gnu::noinline]] void rebuild(size_t wanted) {
    if (wanted > kMaxLength) fail_too_long();
    const size_t count = size();
    const size_t roomy = wanted > count ? 2 * count : count;
    const u32 capacity = static_cast<u32>(wanted > roomy ? wanted : roomy);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
    const size_t bytes = sizeof(Block) + capacity * sizeof(T);
    if (block_ && block_->refs.unique()) {
      block_ = static_cast<Block*>(reallocate(block_, bytes));
      block_->capacity = capacity;
      return;
    }
    Block* own = new (reallocate(nullptr, bytes)) Block{{}, static_cast<u32>(count), capacity};
    for (size_t at = 0; at < count; ++at) new (own->items() + at) T((*this)[at]);
    if (block_) release(block_);
    block_ = own;
  }

  Block* block_ = nullptr;
};

}  // namespace hf
