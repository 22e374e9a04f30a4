// Set<T> and Map<K, V>, and iteration over any collection.
#pragma once

#include "hf/values/option.h"
#include "hf/values/tree.h"
#include "hf/values/tuple.h"
#include "hf/values/vec.h"

namespace hf {

template <class T>
class Set : public Tree<T, T> {
 public:
  Set() = default;
  Set(std::initializer_list<T> items) {
    for (const T& item : items) insert(item);
  }

  // Both say whether the set changed.
  bool insert(T item) {
    if (this->contains(item)) return false;
    this->add(std::move(item));
    return true;
  }
  bool remove(const T& item) {
    if (!this->contains(item)) return false;
    this->extract(item);
    return true;
  }

  void decode(Reader& in) {
    *this = Set();
    for (size_t left = decode_count<T>(in); left > 0; --left) insert(decoded<T>(in));
  }
  static Shape shape() { return make_shape(Shape::Kind::Set, {&shape_of<T>}); }
};

// Its items are Pair<K, V>.
template <class K, class V>
class Map : public Tree<Pair<K, V>, K> {
 public:
  Map() = default;
  Map(std::initializer_list<Pair<K, V>> items) {
    for (const Pair<K, V>& item : items) insert(item._0, item._1);
  }

  const V* get(const K& key) const {
    const Pair<K, V>* item = this->find(key);
    return item ? &item->_1 : nullptr;
  }
  // The value of a key that is present, to be changed before anything else is done to the map.
  V& edit(const K& key) { return Tree<Pair<K, V>, K>::edit(key)._1; }

  // Both give the value that the key had.
  Option<V> insert(K key, V value) {
    if (this->contains(key)) return Option<V>(std::exchange(edit(key), std::move(value)));
    this->add({std::move(key), std::move(value)});
    return {};
  }
  Option<V> remove(const K& key) {
    return this->contains(key) ? Option<V>(this->extract(key)._1) : Option<V>();
  }

  void decode(Reader& in) {
    *this = Map();
    for (size_t left = decode_count<Pair<K, V>>(in); left > 0; --left) {
      Pair<K, V> item = decoded<Pair<K, V>>(in);
      insert(std::move(item._0), std::move(item._1));
    }
  }
  static Shape shape() { return make_shape(Shape::Kind::Map, {&shape_of<K>, &shape_of<V>}); }
};

// Calls visit(item) for each item of a Vec, Set, Map, Option or Range, in order. A range-based
// `for` does the same.
template <class Collection, class Visit>
void each(const Collection& items, Visit&& visit) {
  for (const auto& item : items) visit(item);
}

}  // namespace hf
