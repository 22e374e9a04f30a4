// Follows a route, and collects the heads of its matches. It changes no relation, so several
// threads may search at once.
#pragma once

#include <optional>

#include "hf/datalog/calls.h"
#include "hf/datalog/rule.h"

namespace hf::datalog {

class alignas(64) Search {
 public:
  // Partial matches are merged where more than `worth_merging` steps follow each.
  Search(Calls& calls, bool counts, u64 worth_merging)
      : calls_(calls), counts_(counts), worth_merging_(worth_merging) {}

  // A part of a batch: the keys in a range of its slots, and of each set one of so many slices.
  struct Share {
    size_t from, to;
    size_t slice = 0, slices = 1;
  };
  void run(const Route& route, Goal goal, const SetsByKey& batch, Share share, SetsByKey& heads);

  // How many there were since the last call, if they are counted.
  u64 take_matches() { return std::exchange(matches_, 0); }

 private:
  // What a move keeps while later ones run.
  struct Frame {
    std::vector<NumberSet> sets;
    Array<Word> words;
    Array<u32> results;
    std::optional<SetsByKey> seen;
    u64 passed = 0, steps_after = 0;
  };

  // Each gives whether a match was found.
  bool go(const Move* move);
  bool keys(const Move* move);
  bool each(const Move* move);
  bool carry(const Move* move);
  bool exists(const Move* move);
  bool unpack(const Move* move);
  bool call(const Move* move);
  bool fresh(const Move* move);
  bool is_new(const Move* move);
  bool emit(const Move* move);

  template <class Use>
  auto with_key(const Lookup& lookup, const Use& use) const;
  NumberSet find(const Lookup& lookup) const;
  bool may_find(const Lookup& lookup) const;
  // Calls visit(word) for what a move's sets have in common, until it gives true.
  template <class Visit>
  bool any_common_word(const Move* move, const Visit& visit);
  Span<Word> own_slice(const Move* move, Span<Word> words) const;
  bool assign(const std::vector<Move::Target>& targets, const u32* numbers);
  u32 rank_of(const Atom& atom) const;
  Frame& frame(const Move* move) { return frames_[move - first_]; }

  Calls& calls_;
  const bool counts_;
  const u64 worth_merging_;
  u64 matches_ = 0, steps_ = 0;
  std::vector<Frame> frames_;
  u32 values_[256] = {};

  // Of the search under way.
  const Move* first_ = nullptr;
  Goal goal_ = Goal::Derive;
  const SetsByKey* batch_ = nullptr;
  Share share_ = {};
  SetsByKey* heads_ = nullptr;
  Span<Word> carried_;
  bool carries_ = false;
  u32 limit_ = 0;

  // Of the last head's key.
  bool has_key_ = false;
  u32 key_[kMostColumns] = {};
  NumberSet known_ = {};
  Word* place_ = nullptr;
};

}  // namespace hf::datalog
