// Typed 32-bit IDs, and the flat stores that they index.
#pragma once

#include <cassert>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace frozen {

// Names one T in a Store<T>. A default-made ID names nothing and is false.
template <class T>
struct Id {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  constexpr Id() = default;
  constexpr explicit Id(size_t at) : index(static_cast<uint32_t>(at)) {}
  constexpr explicit operator bool() const { return index != kNone; }
  friend constexpr auto operator<=>(Id, Id) = default;
};

// The IDs below a bound, for range-based loops.
template <class T>
struct IdRange {
  struct Iterator {
    size_t at;
    Id<T> operator*() const { return Id<T>(at); }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };
  size_t size;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {size}; }
};

// Values indexed by Id<Key>: a store of entities, or with another Key, a side table about them.
// add() invalidates references.
template <class T, class Key = T>
class Store {
 public:
  Store() = default;
  explicit Store(size_t size, const T& value = T()) : items_(size, value) {}

  Id<Key> add(T item) {
    items_.push_back(std::move(item));
    return Id<Key>(items_.size() - 1);
  }
  decltype(auto) operator[](Id<Key> id) {
    assert(id.index < items_.size());
    return items_[id.index];
  }
  decltype(auto) operator[](Id<Key> id) const {
    assert(id.index < items_.size());
    return items_[id.index];
  }
  size_t size() const { return items_.size(); }
  IdRange<Key> ids() const { return {items_.size()}; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace frozen
