#include "hf/datalog/relation.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "hf/state/weights.h"

namespace hf::datalog {
namespace {

// A key with one more number.
struct Extended {
  Extended(const u32* key, u32 width, u32 last) {
    std::copy_n(key, width, numbers);
    numbers[width] = last;
  }
  u32 numbers[kMostColumns];
};

}  // namespace

Index::Index(u32 arity, ColumnSet columns, u64 seed)
    : columns(columns), sets(std::popcount(columns), seed), rests(arity - sets.width()) {
  for (const bool in_key : {true, false}) {
    for (u32 column = 0; column < arity; ++column) {
      if (((columns >> column & 1) != 0) == in_key) order.push_back(column);
    }
  }
}

void Index::count_tuple(const u32* tuple, i64 difference, const auto& use) {
  u32 arranged[kMostColumns];
  for (size_t i = 0; i < order.size(); ++i) arranged[i] = tuple[order[i]];
  const u32* const rest = arranged + sets.width();
  const bool is_single = order.size() == sets.width() + 1;
  use(arranged, Word::of(is_single ? *rest : rests.add_to_count(rest, difference)));
}

void Index::change(const u32* tuple, bool adds) {
  count_tuple(tuple, adds ? 1 : -1, [&](const u32* key, Word word) {
    adds ? sets.add(key, word) : sets.remove(key, word);
  });
}

void Index::add_all(const SetsByKey& tuples) {
  sets.add_each([&](const auto& put) {
    tuples.for_each_tuple([&](const u32* tuple) { count_tuple(tuple, 1, put); });
  });
}

Relation::Relation(u32 arity, bool ranked, u64 seed)
    : seed_(seed << 32),
      ranked_(ranked),
      all_(arity - 1, ++seed_),
      added_(new_batch()),
      removed_(new_batch()),
      ranks_(arity, ++seed_),
      counts_but_one_(arity) {}

size_t Relation::bytes() const {
  size_t total = all_.bytes() + ranks_.bytes() + counts_but_one_.bytes();
  for (const auto& index : indexes_) total += index->sets.bytes() + index->rests.bytes();
  return total;
}

void Relation::end_tick(bool forgets) {
  if (forgets && !empty()) {
    all_.clear();
    ranks_.clear();
    for (const auto& index : indexes_) {
      index->sets.clear();
      index->rests.clear();
    }
  }
  if (!added_.empty()) added_.clear();
  if (!removed_.empty()) removed_.clear();
  was_empty_ = empty();
}

void Relation::change(const u32* key, Word word, bool adds) {
  adds ? all_.add(key, word) : all_.remove(key, word);
  for (const auto& index : indexes_) {
    word.for_each(
        [&](u32 last) { index->change(Extended(key, all_.width(), last).numbers, adds); });
  }
}

void Relation::note(const u32* key, Word word, bool adds) {
  if (was_empty_) return;
  SetsByKey& opposite = adds ? removed_ : added_;
  if (!opposite.empty()) word.bits &= ~opposite.remove(key, word);
  if (word.bits != 0) (adds ? added_ : removed_).add(key, word);
}

void Relation::insert(const u32* tuple) {
  const Word word = Word::of(tuple[all_.width()]);
  if (all_.add(tuple, word) == 0) return;
  for (const auto& index : indexes_) index->change(tuple, true);
  note(tuple, word, true);
}

i64 Relation::count(const u32* tuple) const {
  const i64 listed = counts_but_one_.count(tuple);
  return listed != 0 ? listed : all_.find(tuple).contains(tuple[all_.width()]);
}

void Relation::change_count(const u32* tuple, i64 difference, Site site) {
  const i64 before = count(tuple), after = add_counts(before, difference, site);
  const auto listed = [](i64 count) { return count == 1 ? 0 : static_cast<u64>(count); };
  if (listed(before) != listed(after)) {
    counts_but_one_.add_to_count(tuple, static_cast<i64>(listed(after) - listed(before)));
  }
  if ((before > 0) == (after > 0)) return;
  change(tuple, Word::of(tuple[all_.width()]), after > 0);
  note(tuple, Word::of(tuple[all_.width()]), after > 0);
}

void Relation::add_to_part(size_t part, const SetsByKey& batch, u32 rank) {
  if (part < indexes_.size()) {
    Index& index = *indexes_[part];
    index.add_all(batch);
    return index.sets.compact();
  }
  part -= indexes_.size();
  if (part == 0) {
    all_.add_all(batch);
    all_.compact();
  } else if (part == 1 && ranked_) {
    add_ranks(batch, rank);
    ranks_.compact();
  } else if (part == 2 && !was_empty_) {
    batch.for_each_word([&](const u32* key, Word word) { note(key, word, true); });
  }
}

void Relation::remove(const SetsByKey& batch) {
  batch.for_each_word([&](const u32* key, Word word) {
    change(key, word, false);
    note(key, word, false);
    if (ranked_) remove_ranks(key, word);
  });
}

void Relation::show_removed(bool shown) {
  removed_.for_each_word([&](const u32* key, Word word) { change(key, word, shown); });
}

void Relation::add_ranks(const SetsByKey& batch, u32 rank) {
  ranks_.expect_keys(batch.keys());
  ranks_.add_each([&](const auto& put) {
    batch.for_each_word([&](const u32* key, Word word) {
      put(Extended(key, all_.width(), word.block).numbers, Word{rank, word.bits});
    });
  });
}

void Relation::remove_ranks(const u32* key, Word word) {
  const Extended place(key, all_.width(), word.block);
  Word found[32];
  size_t count = 0;
  for (const Word ranked : ranks_.find(place.numbers).words()) {
    if ((ranked.bits & word.bits) != 0) found[count++] = {ranked.block, word.bits};
  }
  for (const Word ranked : Span<Word>{found, count}) ranks_.remove(place.numbers, ranked);
}

u32 Relation::rank(const u32* tuple) const {
  const Word word = Word::of(tuple[all_.width()]);
  for (const Word ranked : ranks_.find(Extended(tuple, all_.width(), word.block).numbers).words()) {
    if ((ranked.bits & word.bits) != 0) return ranked.block;
  }
  return 0;
}

void Relation::list_ranks(std::vector<u32>& ranks) const {
  ranks_.for_each_word([&](const u32*, Word ranked) { ranks.push_back(ranked.block); });
}

void Relation::renumber_ranks(const std::vector<u32>& ranks) {
  SetsByKey renumbered(arity(), ++seed_);
  ranks_.for_each_word([&](const u32* place, Word ranked) {
    const auto found = std::lower_bound(ranks.begin(), ranks.end(), ranked.block);
    renumbered.add(place, {static_cast<u32>(found - ranks.begin()), ranked.bits});
  });
  ranks_ = std::move(renumbered);
}

void Relation::load(const u32* tuple, i64 count, u32 rank) {
  if (count == 0 || this->count(tuple) != 0) fail_decoding("a row is there twice, or not at all");
  was_empty_ = true;  // So that it is not taken for a change.
  change_count(tuple, count, "");
  const Word word = Word::of(tuple[all_.width()]);
  if (ranked_) ranks_.add(Extended(tuple, all_.width(), word.block).numbers, {rank, word.bits});
  was_empty_ = empty();
}

std::shared_ptr<const Index> Relation::index(ColumnSet columns) {
  for (const auto& index : indexes_) {
    if (index->columns == columns) return index;
  }
  Index& made = *indexes_.emplace_back(std::make_shared<Index>(arity(), columns, ++seed_));
  made.add_all(all_);
  made.first_size = size();
  return indexes_.back();
}

bool Relation::has_index(ColumnSet columns) const {
  return columns == key_columns() ||
         std::any_of(indexes_.begin(), indexes_.end(),
                     [&](const auto& index) { return index->columns == columns; });
}

// Only after the relation has doubled, which pays for making it again.
void Relation::drop_unused_indexes() {
  std::erase_if(indexes_, [&](const auto& index) {
    return index.use_count() == 1 && size() > 2 * index->first_size;
  });
}

double Relation::fanout(ColumnSet columns) {
  const auto per_key = [&](size_t keys) {
    return static_cast<double>(size()) / static_cast<double>(std::max<size_t>(keys, 1));
  };
  if (columns == 0) return per_key(1);
  if (columns == key_columns()) return per_key(all_.keys());
  for (const auto& index : indexes_) {
    if (index->columns == columns) return per_key(index->sets.keys());
  }
  Estimate& estimate = estimates_[columns];
  if (size() > 4 * estimate.size || estimate.size > 4 * size()) {
    estimate = {size(), per_key(count_keys(columns))};
  }
  return estimate.fanout;
}

// Roughly, from the share of a bitmap that their hashes leave clear.
size_t Relation::count_keys(ColumnSet columns) const {
  std::vector<bool> seen(std::bit_ceil(size() + 64));
  const int shift = 64 - std::countr_zero(seen.size());
  size_t clear = seen.size();
  all_.for_each_tuple([&](const u32* tuple) {
    u64 hash = 1;
    for (ColumnSet rest = columns; rest != 0; rest &= rest - 1) {
      hash = mix(hash, tuple[std::countr_zero(rest)]);
    }
    auto bit = seen[mix(hash, 0) >> shift];
    clear -= !bit;
    bit = true;
  });
  const auto bits = static_cast<double>(seen.size());
  return std::min<size_t>(std::llround(bits * std::log(bits / static_cast<double>(clear))), size());
}

}  // namespace hf::datalog
