// The persistent ordered tree under Set and Map.
//
// It is weight-balanced: no subtree has more than three times the weight (size + 1) of its sibling.
// Copies share nodes. A change copies the shared nodes on its path and edits the others in place,
// so a copy costs O(1) and a change O(log n). Operations on two trees skip the nodes they share.
#pragma once

#include <initializer_list>

#include "hf/values/generic.h"
#include "hf/values/heap.h"
#include "hf/values/vec.h"

namespace hf {

// An Item is its own Key, or a pair that starts with it.
template <class ItemType, class Key>
class Tree {
  struct Node;

 public:
  using Item = ItemType;

  Tree() = default;
  Tree(const Tree& other) : root_(share(other.root_)) {}
  Tree(Tree&& other) noexcept : root_(std::exchange(other.root_, nullptr)) {}
  Tree& operator=(Tree other) noexcept {
    std::swap(root_, other.root_);
    return *this;
  }
  ~Tree() {
    if (root_) release(root_);
  }

  size_t size() const { return size_of(root_); }
  bool empty() const { return root_ == nullptr; }
  const Item* first() const { return outermost(0); }
  const Item* last() const { return outermost(1); }
  const Item* find(const Key& key) const {
    const Node* node = find_node(root_, key);
    return node ? &node->item : nullptr;
  }
  bool contains(const Key& key) const { return find_node(root_, key) != nullptr; }
  // The last item whose key is at most `key`, and the first whose key is greater; null for none.
  struct Neighbours {
    const Item* at_most = nullptr;
    const Item* above = nullptr;
  };
  Neighbours around(const Key& key) const {
    Neighbours found;
    for (const Node* node = root_; node;) {
      const bool above = hf::less(key, key_of(node->item));
      (above ? found.above : found.at_most) = &node->item;
      node = node->child[!above];
    }
    return found;
  }

  struct End {};
  // In order. The tree must not change meanwhile.
  class Iterator {
   public:
    explicit Iterator(const Node* root) { descend(root); }
    const Item& operator*() const { return path_[depth_ - 1]->item; }
    void operator++() { descend(path_[--depth_]->child[1]); }
    bool operator==(End) const { return depth_ == 0; }

   private:
    void descend(const Node* node) {
      for (; node; node = node->child[0]) path_[depth_++] = node;
    }
    const Node* path_[80];  // Each level has at most 3/4 of the weight above, which is under 2^32.
    size_t depth_ = 0;
  };
  Iterator begin() const { return Iterator(root_); }
  End end() const { return {}; }

  // Calls visit(item, the other's item with that key or null), in order, for every item but those
  // in nodes that both trees share.
  template <class Visit>
  void each_unshared(const Tree& other, const Visit& visit) const {
    visit_unshared(root_, other.root_, visit);
  }

  bool equals(const Tree& other) const { return size() == other.size() && compare(other) == 0; }
  int compare(const Tree& other) const {
    const int order = compare_by_rank(root_, 0, other.root_, 0);
    return order != 0 ? order : hf::compare(size(), other.size());
  }
  u64 hash_onto(u64 seed) const { return mix(seed, digest(root_)); }
  void encode(Bytes& out) const {
    out.put(static_cast<u32>(size()));
    for (const Item& item : *this) hf::encode(out, item);
  }

 protected:
  // Its key must be absent.
  void add(Item item) {
    if (size() == kMaxLength) fail_too_long();
    add_below(root_, item);
  }
  // For these two the key must be present. It is a copy, as it may come from a node that they free.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the key may lie in this tree.
  Item& edit(Key key) {
    for (Node** link = &root_;;) {
      Node* node = own(*link);
      const int order = hf::compare(key, key_of(node->item));
      if (order == 0) return node->item;
      link = &node->child[order > 0];
    }
  }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): likewise.
  Item extract(Key key) {
    Node* node = unlink(root_, key);
    Item item = std::move(node->item);
    delete node;
    return item;
  }

 private:
  struct Node {
    RefCount refs;
    u32 size;
    Node* child[2];
    u64 digest;  // The sum of the hashes of the subtree's items; 0 until someone asks.
    Item item;
  };

  static const Key& key_of(const Item& item) {
    if constexpr (std::is_same_v<Item, Key>) {
      return item;
    } else {
      return item._0;
    }
  }
  static size_t size_of(const Node* node) { return node ? node->size : 0; }
  static size_t weight(const Node* node) { return size_of(node) + 1; }
  static void recount(Node* node) {
    node->size = static_cast<u32>(size_of(node->child[0]) + size_of(node->child[1]) + 1);
  }

  static Node* share(Node* node) {
    if (node) node->refs.retain();
    return node;
  }
  [[gnu::noinline]] static void release(Node* node) {
    while (node && node->refs.release()) {
      if (node->child[0]) release(node->child[0]);
      delete std::exchange(node, node->child[1]);
    }
  }
  // The node at `link`, ready to be changed.
  static Node* own(Node*& link) {
    if (!link->refs.unique()) unshare(link);
    link->digest = 0;
    return link;
  }
  [[gnu::noinline]] static void unshare(Node*& link) {
    Node* copy =
        new Node{{}, link->size, {share(link->child[0]), share(link->child[1])}, 0, link->item};
    release(std::exchange(link, copy));
  }

  static const Node* find_node(const Node* node, const Key& key) {
    while (node) {
      const int order = hf::compare(key, key_of(node->item));
      if (order == 0) break;
      node = node->child[order > 0];
    }
    return node;
  }
  const Item* outermost(int side) const {
    const Node* node = root_;
    while (node && node->child[side]) node = node->child[side];
    return node ? &node->item : nullptr;
  }

  // Lifts the child on `side` into the place of its parent.
  [[gnu::noinline]] static void rotate(Node*& link, int side) {
    Node* parent = own(link);
    Node* child = own(parent->child[side]);
    parent->child[side] = std::exchange(child->child[!side], parent);
    child->size = parent->size;
    recount(parent);
    link = child;
  }
  // After the node's `side` has gained an item or its other side has lost one. The weight of the
  // untouched side is deduced, since reading it would be a cache miss.
  static void rebalance(Node*& link, int side, size_t side_weight) {
    if (side_weight <= 3 * (weight(link) - side_weight)) return;
    Node*& heavy = link->child[side];
    if (weight(heavy->child[!side]) >= 2 * weight(heavy->child[side])) rotate(heavy, !side);
    rotate(link, side);
  }
  static void after_removal(Node*& link, int side) {
    --link->size;
    rebalance(link, !side, weight(link) - weight(link->child[side]));
  }

  static void add_below(Node*& link, Item& item) {
    if (link == nullptr) {
      link = new Node{{}, 1, {}, 0, std::move(item)};
      return;
    }
    Node* node = own(link);
    const int side = hf::less(key_of(node->item), key_of(item));
    add_below(node->child[side], item);
    ++node->size;
    rebalance(link, side, weight(node->child[side]));
  }
  static Node* unlink_first(Node*& link) {
    Node* node = own(link);
    if (node->child[0] == nullptr) return std::exchange(link, node->child[1]);
    Node* first = unlink_first(node->child[0]);
    after_removal(link, 0);
    return first;
  }
  // Gives a node that holds the key's item, and no longer owns its children.
  static Node* unlink(Node*& link, const Key& key) {
    Node* node = own(link);
    const int order = hf::compare(key, key_of(node->item));
    if (order == 0 && node->child[1] == nullptr) return std::exchange(link, node->child[0]);
    const int side = order >= 0;
    Node* gone = order == 0 ? unlink_first(node->child[1]) : unlink(node->child[side], key);
    if (order == 0) std::swap(node->item, gone->item);
    after_removal(link, side);
    return gone;
  }

  template <class Visit>
  static void visit_unshared(const Node* node, const Node* other_root, const Visit& visit) {
    for (; node; node = node->child[1]) {
      const Node* twin = find_node(other_root, key_of(node->item));
      if (twin == node) return;
      visit_unshared(node->child[0], other_root, visit);
      visit(node->item, twin ? &twin->item : nullptr);
    }
  }

  // The order of the first items of equal rank that differ. Each subtree comes with the rank of its
  // first item, and `b` has all of the ranks of `a` that its tree has.
  static int compare_by_rank(const Node* a, size_t a_start, const Node* b, size_t b_start) {
    if (a == nullptr) return 0;
    narrow(b, b_start, a_start, a_start + a->size);
    if (b == nullptr || (a == b && a_start == b_start)) return 0;
    if (const int order = compare_by_rank(a->child[0], a_start, b, b_start)) return order;
    const size_t rank = a_start + size_of(a->child[0]);
    const Node* twin = b;
    size_t twin_start = b_start;
    narrow(twin, twin_start, rank, rank + 1);
    if (twin == nullptr) return 0;
    if (const int order = hf::compare(a->item, twin->item)) return order;
    return compare_by_rank(a->child[1], rank + 1, b, b_start);
  }
  // Descends to the highest node with a rank in [from, to).
  static void narrow(const Node*& node, size_t& start, size_t from, size_t to) {
    while (node) {
      const size_t rank = start + size_of(node->child[0]);
      if (rank >= from && rank < to) return;
      if (rank < from) start = rank + 1;
      node = node->child[rank < from];
    }
  }

  // A sum does not depend on the tree's form. Threads that race here store the same number.
  static u64 digest(Node* node) {
    if (node == nullptr) return 0;
    u64 sum = __atomic_load_n(&node->digest, __ATOMIC_RELAXED);
    if (sum == 0) {
      sum = mix(mix(hf::hash(node->item), 1), 1) + digest(node->child[0]) + digest(node->child[1]);
      __atomic_store_n(&node->digest, sum, __ATOMIC_RELAXED);
    }
    return sum;
  }

  Node* root_ = nullptr;
};

}  // namespace hf
