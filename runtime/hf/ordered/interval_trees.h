// Ordered indexes: counted rows in the order of an interval that each has. Many trees share one
// array, and a tree is the number of its root, which is 0 while it is empty.
//
// They are treaps in which each node knows the highest end below it. Rows are always visited in
// their order, so a tree's shape never shows.
#pragma once

#include "hf/state/array.h"
#include "hf/values/option.h"
#include "hf/values/tuple.h"

namespace hf {

// An end that is None is open.
template <class Low, class High>
struct Interval {
  Option<Low> low;
  Option<High> high;
  HF_FIELDS(low, high)
};

template <class T>
bool is_above(const Option<T>& low, const Option<T>& high) {
  return low.has_value() && high.has_value() && hf::less(*high, *low);
}

template <class Low, class High, class V>
class IntervalTrees {
 public:
  using Ends = Interval<Low, High>;

  // Changes a row's count. The row goes when that is zero.
  [[gnu::noinline]] void adjust(u32& root, const Ends& ends, const V& value, i64 diff) {
    nodes_.reserve(1);
    adjust_below(root, {ends, value}, diff);
  }

  // Calls visit(ends, value, count) for each row whose low end is at most the query's high end, and
  // whose high end is at least its low end.
  template <class Visit>
  void for_each_overlapping(u32 root, const Interval<High, Low>& query, const Visit& visit) const {
    for (; root != 0 && !is_above(query.low, high_of(at(root).highest)); root = at(root).child[1]) {
      const Node& node = at(root);
      for_each_overlapping(node.child[0], query, visit);
      if (is_above(node.row._0.low, query.high)) return;
      if (!is_above(query.low, high_of(root))) visit(node.row._0, node.row._1, node.count);
    }
  }

  // The same for each row for which place(ends) is zero. That must never fall along the order.
  template <class Place, class Visit>
  void for_each_within(u32 root, const Place& place, const Visit& visit) const {
    while (root != 0) {
      const Node& node = at(root);
      const int side = place(node.row._0);
      if (side == 0) {
        for_each_within(node.child[0], place, visit);
        visit(node.row._0, node.row._1, node.count);
      }
      root = node.child[side <= 0];
    }
  }

  void release(u32& root) {
    if (root == 0) return;
    for (u32& child : at(root).child) release(child);
    give_back(std::exchange(root, 0));
  }
  void clear() {
    nodes_.clear();
    unused_.clear();
  }
  size_t bytes() const { return nodes_.bytes(); }

 private:
  struct Node {
    Pair<Ends, V> row;
    i64 count;
    u32 child[2];
    u32 highest;  // The node with the highest end in this subtree.
  };

  Node& at(u32 id) const { return nodes_[id - 1]; }
  const Option<High>& high_of(u32 id) const { return at(id).row._0.high; }
  static u64 priority(u32 id) { return id == 0 ? 0 : mix(mix(mix(1, id), 1), 1) | 1; }

  void give_back(u32 id) {
    reset(at(id));
    unused_.push(id);
  }

  void find_highest(u32 id) {
    Node& node = at(id);
    node.highest = id;
    for (const u32 child : node.child) {
      if (child == 0) continue;
      const Option<High>& theirs = high_of(at(child).highest);
      if (!theirs.has_value() || is_above(theirs, high_of(node.highest))) {
        node.highest = at(child).highest;
      }
    }
  }

  u32 joined(u32 lower, u32 upper) {
    if (lower == 0 || upper == 0) return lower + upper;
    const bool lower_on_top = priority(lower) > priority(upper);
    const u32 top = lower_on_top ? lower : upper;
    u32& inner = at(top).child[lower_on_top];
    inner = lower_on_top ? joined(inner, upper) : joined(lower, inner);
    find_highest(top);
    return top;
  }

  void adjust_below(u32& link, const Pair<Ends, V>& row, i64 diff) {
    if (link == 0) {
      link = unused_.empty() ? static_cast<u32>(nodes_.extend(1)) + 1 : unused_.pop();
      at(link) = {row, diff, {}, link};
      return;
    }
    Node& node = at(link);
    const int order = hf::compare(row, node.row);
    if (order == 0) {
      node.count = wrapping_add(node.count, diff);
      if (node.count == 0) give_back(std::exchange(link, joined(node.child[0], node.child[1])));
      return;
    }
    const bool side = order > 0;
    adjust_below(node.child[side], row, diff);
    if (const u32 risen = node.child[side]; priority(risen) > priority(link)) {
      node.child[side] = std::exchange(at(risen).child[!side], link);
      find_highest(std::exchange(link, risen));
    }
    find_highest(link);
  }

  Array<Node> nodes_;
  Array<u32> unused_;
};

}  // namespace hf
