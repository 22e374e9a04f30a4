// The lattice types, but for UnionFind. Each is a record of what it reveals, and so is compared,
// hashed and encoded as that. lattice.h says what the other members do.
#pragma once

#include "hf/values/collections.h"
#include "hf/values/lattice.h"

namespace hf {

// A lattice with no bottom and nothing to split.
#define HF_INDIVISIBLE(Lattice)                      \
  bool keep_beyond(const Lattice& old) {             \
    const Lattice added = std::exchange(*this, old); \
    return merge(added);                             \
  }                                                  \
  bool clear() { return false; }                     \
  bool split(const auto&) const { return false; }

template <class T>
struct Max {
  T value;
  HF_FIELDS(value)
  static Shape shape() { return shape_of<T>(); }
  const T& reveal() const { return value; }

  bool merge(const Max& other) {
    if (!hf::less(value, other.value)) return false;
    value = other.value;
    return true;
  }
  HF_INDIVISIBLE(Max)
};

template <class T>
struct Min {
  T value;
  HF_FIELDS(value)
  static Shape shape() { return shape_of<T>(); }
  const T& reveal() const { return value; }

  bool merge(const Min& other) {
    if (!hf::less(other.value, value)) return false;
    value = other.value;
    return true;
  }
  HF_INDIVISIBLE(Min)
};

template <class T>
struct Conflict {
  Option<T> value;  // None once two have differed.
  HF_FIELDS(value)
  static Shape shape() { return shape_of<Option<T>>(); }
  const Option<T>& reveal() const { return value; }

  bool merge(const Conflict& other) {
    if (!value.has_value() || hf::equal(value, other.value)) return false;
    value = Option<T>();
    return true;
  }
  HF_INDIVISIBLE(Conflict)
};

// A lattice that the program declares. Its merge_values() is in the namespace of `Name`.
template <class T, class Name>
struct Merged {
  T value;
  HF_FIELDS(value)
  static Shape shape() { return shape_of<T>(); }
  const T& reveal() const { return value; }

  bool merge(const Merged& other) {
    Merged both = merge_values(*this, other);
    if (hf::equal(both.value, value)) return false;
    *this = std::move(both);
    return true;
  }
  HF_INDIVISIBLE(Merged)
};

#undef HF_INDIVISIBLE

template <class T>
struct SetUnion {
  Set<T> value;
  HF_FIELDS(value)
  static Shape shape() { return shape_of<Set<T>>(); }
  const Set<T>& reveal() const { return value; }
  bool contains(const T& item) const { return value.contains(item); }

  static SetUnion of(T item) {
    SetUnion one;
    one.value.insert(std::move(item));
    return one;
  }

  bool merge(const SetUnion& other) {
    const size_t before = value.size();
    Set<T> smaller = other.value;
    if (smaller.size() > before) std::swap(value, smaller);
    if (smaller.size() == 1) {
      value.insert(*smaller.first());
    } else {
      for (const T& item : absent_from(value, smaller)) value.insert(item);
    }
    return value.size() > before;
  }
  bool keep_beyond(const SetUnion& old) {
    const Set<T> all = std::move(value);
    all.each_unshared(old.value, [&](const T& item, const T* twin) {
      if (twin == nullptr) value.insert(item);
    });
    return !value.empty();
  }
  bool clear() {
    value = Set<T>();
    return true;
  }
  bool split(const auto& visit) const {
    for (const T& item : value) visit(of(item));
    return !value.empty();
  }

 private:
  static Vec<T> absent_from(const Set<T>& set, const Set<T>& items) {
    Vec<T> absent;
    items.each_unshared(set, [&](const T& item, const T* twin) {
      if (twin == nullptr) absent.push(item);
    });
    return absent;
  }
};

template <class K, class L>
struct MapUnion {
  Map<K, L> value;
  HF_FIELDS(value)
  static Shape shape() { return shape_of<Map<K, L>>(); }
  const Map<K, L>& reveal() const { return value; }

  static MapUnion of(K key, L part) {
    MapUnion one;
    one.value.insert(std::move(key), std::move(part));
    return one;
  }

  bool merge(const MapUnion& other) {
    Map<K, L> smaller = other.value;
    const bool outgrown = smaller.size() > value.size();  // Then some key is new.
    if (outgrown) std::swap(value, smaller);
    if (smaller.size() == 1) return merge_entry(*smaller.first()) || outgrown;
    Vec<const Entry*> unshared;
    smaller.each_unshared(value, [&](const Entry& entry, const Entry*) { unshared.push(&entry); });
    bool grew = outgrown;
    for (const Entry* entry : unshared) grew |= merge_entry(*entry);
    return grew;
  }
  bool keep_beyond(const MapUnion& old) {
    const Map<K, L> all = std::move(value);
    all.each_unshared(old.value, [&](const Entry& entry, const Entry* twin) {
      L part = entry._1;
      if (!twin || detail::keep_beyond(part, twin->_1)) value.insert(entry._0, std::move(part));
    });
    return !value.empty();
  }
  bool clear() {
    value = Map<K, L>();
    return true;
  }
  bool split(const auto& visit) const {
    for (const Entry& entry : value) {
      detail::split_or_keep(entry._1, [&](const L& atom) { visit(of(entry._0, atom)); });
    }
    return !value.empty();
  }

 private:
  using Entry = Pair<K, L>;

  bool merge_entry(const Entry& entry) {
    if (value.contains(entry._0)) return hf::merge_into(value.edit(entry._0), entry._1);
    value.insert(entry._0, entry._1);
    return true;
  }
};

template <class K, class L>
struct DomPair {
  K key;
  L value;
  HF_FIELDS(key, value)
  static Shape shape() { return tuple_shape<K, L>(); }
  Pair<K, L> reveal() const { return {key, value}; }

  bool merge(const DomPair& other) {
    const int order = hf::compare(key, other.key);
    if (order == 0) return hf::merge_into(value, other.value);
    if (order < 0) *this = other;
    return order < 0;
  }
  bool keep_beyond(const DomPair& old) {
    const int order = hf::compare(key, old.key);
    if (order < 0) *this = old;
    return order > 0 || detail::keep_beyond(value, old.value);
  }
  bool clear() {
    detail::clear(value);
    return false;
  }
  bool split(const auto& visit) const {
    return detail::split(value, [&](const L& atom) { visit(DomPair{key, atom}); });
  }
};

}  // namespace hf
