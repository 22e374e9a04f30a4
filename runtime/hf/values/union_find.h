// The UnionFind lattice: a partition of the members that it has heard of.
//
// Each class is filed under one of its members. Joining two refiles the smaller, so a member moves
// O(log n) times in all. Which member that is depends on history, and nothing outside can tell.
#pragma once

#include "hf/values/collections.h"
#include "hf/values/lattice.h"

namespace hf {

template <class T>
class UnionFind {
 public:
  static UnionFind of(const T& a, const T& b) {
    UnionFind pair;
    pair.join(a, b);
    return pair;
  }

  // From each member to the least of its class.
  Map<T, T> reveal() const {
    Map<T, T> least;
    for (const Link& link : filed_under_) least.insert(link._0, least_of(link));
    return least;
  }

  // As reveal().get(member), in logarithmic time.
  Option<T> least_with(const T& member) const {
    const Link* link = filed_under_.find(member);
    return link ? some(least_of(*link)) : Option<T>();
  }

  bool merge(const UnionFind& other) {
    UnionFind smaller = other;
    bool grew = smaller.filed_under_.size() > filed_under_.size();
    if (grew) std::swap(*this, smaller);
    Vec<Link> links;
    smaller.filed_under_.each_unshared(filed_under_, [&](const Link& link, const Link* twin) {
      if (!twin || !hf::equal(link._1, twin->_1)) links.push(link);
    });
    for (const Link& link : links) grew |= join(link._0, link._1);
    return grew;
  }
  // Many values would lift `old`, and none is least, so growth repeats the whole.
  bool keep_beyond(const UnionFind& old) {
    const UnionFind added = std::exchange(*this, old);
    if (merge(added)) return true;
    clear();
    return false;
  }
  bool clear() {
    *this = UnionFind();
    return true;
  }
  bool split(const auto& visit) const {
    for (const Link& link : filed_under_) {
      const Set<T>& members = *classes_.get(link._1);
      const T& least = *members.first();
      if (members.size() == 1 || !hf::equal(link._0, least)) visit(of(least, link._0));
    }
    return !filed_under_.empty();
  }

  bool equals(const UnionFind& other) const {
    return digest_ == other.digest_ && compare(other) == 0;
  }
  int compare(const UnionFind& other) const {
    if (filed_under_.equals(other.filed_under_)) return 0;
    auto theirs = other.filed_under_.begin();
    for (const Link& link : filed_under_) {
      if (theirs == other.filed_under_.end()) return 1;
      if (const int order = hf::compare(link._0, (*theirs)._0)) return order;
      if (const int order = hf::compare(least_of(link), other.least_of(*theirs))) return order;
      ++theirs;
    }
    return theirs == other.filed_under_.end() ? 0 : -1;
  }
  u64 hash_onto(u64 seed) const { return mix(seed, digest_); }
  void encode(Bytes& out) const { reveal().encode(out); }
  void decode(Reader& in) {
    clear();
    for (const Link& link : decoded<Map<T, T>>(in)) join(link._0, link._1);
  }
  static Shape shape() { return shape_of<Map<T, T>>(); }

 private:
  using Link = Pair<T, T>;

  const T& least_of(const Link& link) const { return *classes_.get(link._1)->first(); }

  void file(const T& name, Set<T> members) {
    digest_ += mix(hf::hash(members), 1);
    classes_.insert(name, std::move(members));
  }
  Set<T> unfile(const T& name) {
    Set<T> members = std::move(*classes_.remove(name));
    digest_ -= mix(hf::hash(members), 1);
    return members;
  }
  // The name of the member's class. A stranger gets a class of its own.
  T admit(const T& member) {
    if (const T* name = filed_under_.get(member)) return *name;
    filed_under_.insert(member, member);
    Set<T> alone;
    alone.insert(member);
    file(member, std::move(alone));
    return member;
  }
  bool join(const T& a, const T& b) {
    const size_t before = filed_under_.size();
    T larger = admit(a);
    T smaller = admit(b);
    if (hf::equal(larger, smaller)) return filed_under_.size() > before;
    if (classes_.get(larger)->size() < classes_.get(smaller)->size()) std::swap(larger, smaller);
    Set<T> members = unfile(larger);
    for (const T& member : unfile(smaller)) {
      members.insert(member);
      filed_under_.edit(member) = larger;
    }
    file(larger, std::move(members));
    return true;
  }

  Map<T, T> filed_under_;
  Map<T, Set<T>> classes_;
  u64 digest_ = 0;  // The sum of the hashes of the classes.
};

}  // namespace hf
