// Brings relations that are derived together up to date with the changes of those below them.
//
// Insertions go round semi-naively. Before them, a tuple that loses a derivation is *suspected*,
// and is withdrawn unless a search finds another that rests only on tuples of lower rank, so that
// no loop of tuples keeps itself alive. A tuple's rank is the round in which it came. When that has
// settled, the withdrawn tuples that still have any derivation are restored.
#pragma once

#include <deque>

#include "hf/datalog/search.h"
#include "hf/state/monitor.h"

namespace hf::datalog {

// What all strata of a database share.
struct Workshop {
  ThreadPool* threads;
  size_t worth_threads;         // Tuples.
  std::deque<Search> searches;  // One for each thread.
  u32 last_rank = 0;
  u64* items;  // By origin.
};

class Stratum {
 public:
  Stratum(Workshop& workshop, Site site) : workshop_(workshop), site_(site) {}

  void add_relation(Relation& relation, u32 origin);
  // After all relations.
  void add_rule(Rule rule);

  // Calls new_rank() for each round in which ranked tuples come.
  void update(const Host& host, Task new_rank);

 private:
  struct Derived {
    Relation& relation;
    u32 origin;
    SetsByKey latest;              // What the last round added or withdrew.
    std::vector<SetsByKey> found;  // By this round, on each thread.
    std::vector<Rule*> rules = {};
  };

  Derived& derived(const Relation* relation);
  void search(Rule& rule, Goal goal, size_t atom, const SetsByKey& batch);
  void search_on_threads(const Route& route, Goal goal, const SetsByKey& batch, Derived& head);
  bool has_threads_for(size_t tuples) const;

  template <class Changes>
  void derive(Rule& rule, const Changes& changes);
  bool take_found();
  void add_latest();

  bool suspect();
  void keep_unsupported(Derived& suspects);
  void withdraw();

  Workshop& workshop_;
  Site site_;
  std::deque<Derived> derived_;
  std::map<const Relation*, Derived*> by_relation_;
  std::deque<Rule> rules_;
  bool ranked_ = false;
  std::vector<size_t> whole_atoms_;
};

}  // namespace hf::datalog
