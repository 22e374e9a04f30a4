// The search at the heart of a multi-way join. It knows values only by number, so it is prebuilt.
//
// A relation is a set of tuples over some of the variables. A match gives each variable a value
// such that every relation holds its share of them. Starting from one tuple, the search always
// extends through the shortest list of candidates and looks the rest up, so a hub is never scanned
// when the other end has few edges. For relations of two variables that is a worst-case optimal
// join.
#pragma once

#include "hf/state/lists.h"

namespace hf {

class Matcher {
 public:
  // The most relations, variables and tests.
  static constexpr size_t kLimit = 16;
  // Variable v is bit v.
  using Variables = u32;
  // Has a place for every variable. A relation reads only those of its own.
  using Values = u32[kLimit];

  class Visitor {
   public:
    // Called once all the variables of the test have values.
    virtual bool passes(u32 test) = 0;
    virtual void matched() = 0;

   protected:
    ~Visitor() = default;
  };

  // Every relation must be connected to the others through variables.
  Matcher(Listed<Variables> relations, Listed<Variables> tests);

  // Finds or adds each tuple. One keeps its number until it is removed.
  void add_all(u32 relation, Span<Values> tuples, Found* found);
  // Does nothing, and gives false, if the number is vacant. Else gives the tuple's values too.
  bool remove(u32 relation, u32 tuple, Values& values);
  // Starts the numbers of a relation without tuples from zero again.
  void renumber(u32 relation);
  void clear();

  // The tuples in which a relation's first variable has this value. It may stop past `most`.
  Array<u32> tuples_with_first(u32 relation, u32 value, size_t most) const;

  // Visits each match that agrees with these values of a relation, which need not hold them.
  void search(u32 relation, const Values& values, Visitor& visitor);
  // During a visit: the value of a variable, and the tuple of any relation but the first one.
  u32 value(u32 variable) const { return values_[variable]; }
  u32 tuple(u32 relation) const { return tuples_[relation]; }

  // How many candidates all searches have looked at.
  u64 work() const { return work_; }
  size_t bytes() const;
  // Removals shuffle the lists of candidates. This saves their order, or restores it once the
  // relation's tuples have been added again in the order of their numbers.
  void checkpoint_order(Stores& stores, u32 relation);

 private:
  // The tuples of a relation, by the value of one of its variables.
  struct Column {
    u32 variable;
    Array<List> lists;  // By value.
    // Each is a tuple's number and its value in the next column, which spares a lookup.
    Lists<u32, u32> entries;
    Array<u32> places;  // By tuple: where it stands in its list.
  };

  struct Relation {
    Variables variables;
    Array<Column> columns;
    Array<u32> values;  // By tuple and column. The first of a vacant tuple is kMissing.
    Array<u32> vacant;
    Slots slots;

    size_t arity() const { return columns.size(); }
    size_t size() const { return values.size() / arity() - vacant.size(); }
    u64 hash(const Values& of) const;
    u64* slot_of(const Values& of, u64 hash) const;
    bool read(u32 tuple, Values& into) const;
    u32 insert(const Values& of);
    void rearrange(size_t column, Span<u32> places);
  };

  // What must be looked up and tested when the bound variables grow; each a set of bits.
  struct Checks {
    u32 relations, tests;
  };

  Checks newly_decided(Variables before, Variables after, u32 skipped) const;
  bool holds(Checks checks);
  bool bind(const Relation& relation, size_t column, Pair<u32, u32> entry, Variables bound);
  void extend(Variables bound);
  void scan(u32 relation, size_t column, Variables bound);

  Array<Relation> relations_;
  Array<Variables> tests_;
  Variables all_ = 0;
  u64 work_ = 0;

  // Of the search under way.
  Visitor* visitor_ = nullptr;
  Values values_ = {};
  u32 tuples_[kLimit] = {};
};

}  // namespace hf
