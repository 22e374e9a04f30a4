// Relations that are sets, and the rules that derive some of them from others. Each is stored once,
// as numbers (numbers.h), with the indexes that its readers have needed so far.
//
// All of this is prebuilt, and led by data: a program compiles only its own functions, and what
// turns rows into numbers and back.
#pragma once

#include "hf/datalog/calls.h"
#include "hf/datalog/numbers.h"
#include "hf/host/flow.h"

namespace hf::datalog {

// Refers to a lambda that takes a tuple and a number, so that what calls it is compiled only once.
class TupleVisitor {
 public:
  template <class Lambda>
  TupleVisitor(const Lambda& lambda)
      : call_([](const void* closure, const u32* tuple, i64 weight) {
          (*static_cast<const Lambda*>(closure))(tuple, weight);
        }),
        closure_(&lambda) {}
  void operator()(const u32* tuple, i64 weight) const { call_(closure_, tuple, weight); }

 private:
  void (*call_)(const void*, const u32*, i64);
  const void* closure_;
};

class Database : public Calls {
 public:
  // Sizes from which it changes its ways.
  struct Tuning {
    size_t worth_threads = tuned(2048, 2);           // Tuples.
    size_t worth_sweeping = tuned(4096, 1);          // Values.
    size_t worth_merging = tuned(24, 0);             // Steps of a search.
    u32 worth_renumbering = tuned(1 << 26, 4);       // Ranks.
    size_t worth_not_comparing = tuned(1 << 16, 8);  // Tuples.
  };

  // It adds to `items`, by origin, for --stats.
  Database(Host& host, u64* items, Tuning tuning);
  Database(const Database&) = delete;

  // Describing it. Relations and strata are numbered from 0, as they are added.

  enum Traits : u32 { kPlain = 0, kForgets = 1, kCounted = 2, kRanked = 4 };
  void add_values(Numbering& numbering, u32 origin);
  // A column that is its own number has no Numbering.
  void add_relation(Listed<Numbering*> columns, u32 traits, u32 origin, Site site);
  void add_stratum(Listed<u32> relations);

  using Variables = Listed<u8>;
  struct AtomText {
    u32 relation;
    Variables variables;
    bool negated = false;
  };
  struct CallText {
    u32 function;
    Variables arguments, results;
    bool is_harmless_test;
  };
  // To the last stratum.
  void add_rule(u32 origin, AtomText head, Listed<AtomText> body, Listed<CallText> calls = {});

  // A tick.

  void insert(u32 relation, Listed<u32> tuple);
  void change(u32 relation, Listed<u32> tuple, i64 difference);
  void derive(u32 stratum);
  // Visits the tuples that have gone, with -1, and then those that have come, with 1. A resumed run
  // keeps their order.
  void flush(u32 relation, TupleVisitor visit);
  void end_tick();

  // Visits each tuple with its rank if it has one, and otherwise its count, which may be negative.
  void for_each(u32 relation, TupleVisitor visit) const;
  // Only those whose count is not 1.
  void for_each_count(u32 relation, TupleVisitor visit) const;
  void load(u32 relation, Listed<u32> tuple, i64 rank_or_count);
  // Adds to `bytes`, by origin.
  void measure(u64* bytes) const;

 protected:
  ~Database();

 private:
  struct State;
  State* state_;
};

}  // namespace hf::datalog
