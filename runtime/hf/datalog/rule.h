// A rule, and the routes by which its matches are found.
#pragma once

#include <bitset>

#include "hf/datalog/relation.h"

namespace hf::datalog {

using Variable = u8;
using VariableSet = std::bitset<256>;
// Always has the value 0. It fills the one column of a relation that would have none.
inline constexpr Variable kZero = 255;

struct Atom {
  Relation* relation;
  std::vector<Variable> variables;
  // Then a match must have no such tuple. Its variables that no other atom has may be anything.
  bool negated = false;
  bool recursive = false;  // Whether it is derived together with the head.
};

// A function of the program, which gives any number of rows. One without results is a test.
struct Call {
  u32 function;
  std::vector<Variable> arguments, results;
  // If not, it is called only for whole matches, and after the calls before it.
  bool is_harmless_test;
};

// Why matches are looked for.
enum class Goal : u8 {
  Derive,   // From new tuples: the heads that are not there yet.
  Suspect,  // From lost tuples: the heads that are there, and may have rested on them.
  Support,  // From suspects: those that have a match whose recursive tuples all rank lower.
  Restore,  // From withdrawn tuples: those that have any match.
};

// The set under the values of some variables.
struct Lookup {
  const SetsByKey* sets;  // If there are none: the batch that the search starts from.
  std::vector<Variable> key;
};

struct Move {
  enum class Kind : u8 {
    Keys,    // Each key of a lookup's sets.
    Each,    // Each number that all of the lookups have, and none of the `excluded`.
    Carry,   // The same all at once, for the head's last column.
    Exists,  // Whether there is such a number.
    Unpack,  // Each rest of an index.
    Member,  // Whether the set has a variable's value.
    AnyKey,  // Whether there is any set.
    Call,
    Fresh,  // Whether this search comes here with its variables' values for the first time.
    Limit,  // Takes the rank of an atom's tuple as the limit.
    Below,  // Whether the rank of an atom's tuple is below that.
    Emit,
  };
  // A variable that gets a value or, if it has one, must agree.
  struct Target {
    Variable variable;
    bool is_bound;
  };

  Kind kind;
  std::vector<Lookup> lookups = {}, excluded = {};
  std::vector<Target> targets = {};
  std::vector<Variable> variables = {};
  bool negated = false;
  bool carries = false;  // Whether an earlier move is a Carry.
  bool once = false;     // Further matches would give the same head.
  const TupleNumbers* rests = nullptr;
  const Call* call = nullptr;
  const Atom* atom = nullptr;
};

// Nested loops over the matches that have one of a batch of tuples.
struct Route {
  std::vector<Move> moves;
  std::vector<std::shared_ptr<const Index>> indexes;
  // What it was chosen for: each atom's size, and that these hold no long set.
  std::vector<size_t> sizes;
  std::vector<const SetsByKey*> short_sets;
};

struct Rule {
  Atom head;
  std::vector<Atom> body;
  std::vector<Call> calls;
  u32 origin;  // Whose items --stats counts its matches as.
  // Derive and Suspect for each atom, and then Support and Restore. Each is made on first use.
  std::vector<Route> routes = {};
};

}  // namespace hf::datalog
