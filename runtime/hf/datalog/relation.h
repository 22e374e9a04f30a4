// A set of tuples of numbers, with its indexes and what this tick has changed.
//
// Tuples, and so any batch of them, lie in a SetsByKey under all their columns but the last.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "hf/datalog/sets_by_key.h"
#include "hf/datalog/tuple_numbers.h"
#include "hf/values/error.h"

namespace hf::datalog {

// Column c is bit c.
using ColumnSet = u32;

// The tuples by some of their columns. If several others are left, its sets hold their `rests`.
struct Index {
  Index(u32 arity, ColumnSet columns, u64 seed);
  void change(const u32* tuple, bool adds);
  void add_all(const SetsByKey& tuples);

  ColumnSet columns;
  std::vector<u8> order;  // The columns of the key, and then the others.
  SetsByKey sets;
  TupleNumbers rests;
  size_t first_size = 0;

 private:
  // Calls use(key, word).
  void count_tuple(const u32* tuple, i64 difference, const auto& use);
};

class Relation {
 public:
  Relation(u32 arity, bool ranked, u64 seed);

  u32 arity() const { return all_.width() + 1; }
  ColumnSet key_columns() const { return (ColumnSet{1} << all_.width()) - 1; }
  size_t size() const { return all_.size(); }
  bool empty() const { return all_.empty(); }
  size_t bytes() const;
  SetsByKey new_batch() { return {all_.width(), ++seed_}; }

  const SetsByKey& all() const { return all_; }
  // Since the last tick. No tuple is in both.
  const SetsByKey& added() const { return was_empty_ ? all_ : added_; }
  const SetsByKey& removed() const { return removed_; }
  void end_tick(bool forgets);

  // For a relation that is given its tuples. One is there while its count is positive.
  void insert(const u32* tuple);
  void change_count(const u32* tuple, i64 difference, Site site);
  i64 count(const u32* tuple) const;
  const TupleNumbers& counts_but_one() const { return counts_but_one_; }

  // For one that is derived. A batch of new tuples must be given to each part, in any order or on
  // several threads.
  size_t parts() const { return indexes_.size() + 3; }
  void add_to_part(size_t part, const SetsByKey& batch, u32 rank);
  void remove(const SetsByKey& batch);
  // Puts this tick's removed tuples back, or takes them out again, without a trace.
  void show_removed(bool shown);

  // Ranks are below this.
  static constexpr u32 kRankLimit = 1 << 27;
  bool ranked() const { return ranked_; }
  u32 rank(const u32* tuple) const;
  void list_ranks(std::vector<u32>& ranks) const;
  // Makes each rank its place in a sorted list.
  void renumber_ranks(const std::vector<u32>& ranks);
  // Adds a tuple from a checkpoint, with its count or its rank.
  void load(const u32* tuple, i64 count, u32 rank);

  // An index is made when it is first asked for. Once nobody holds it, it goes in time.
  std::shared_ptr<const Index> index(ColumnSet columns);
  bool has_index(ColumnSet columns) const;
  void drop_unused_indexes();
  // About how many tuples agree with one in these columns.
  double fanout(ColumnSet columns);

 private:
  void change(const u32* key, Word word, bool adds);
  void note(const u32* key, Word word, bool adds);
  void add_ranks(const SetsByKey& batch, u32 rank);
  void remove_ranks(const u32* key, Word word);
  size_t count_keys(ColumnSet columns) const;

  u64 seed_;
  bool ranked_, was_empty_ = true;
  SetsByKey all_, added_, removed_;
  // By a word's key and block, and with ranks in the place of blocks.
  SetsByKey ranks_;
  TupleNumbers counts_but_one_;
  std::vector<std::shared_ptr<Index>> indexes_;

  struct Estimate {
    size_t size;
    double fanout;
  };
  std::map<ColumnSet, Estimate> estimates_;
};

}  // namespace hf::datalog
