#include "hf/datalog/search.h"

#include <algorithm>
#include <span>

namespace hf::datalog {

void Search::run(const Route& route, Goal goal, const SetsByKey& batch, Share share,
                 SetsByKey& heads) {
  if (frames_.size() < route.moves.size()) frames_.resize(route.moves.size());
  first_ = route.moves.data();
  goal_ = goal;
  batch_ = &batch;
  share_ = share;
  heads_ = &heads;
  carries_ = has_key_ = false;
  limit_ = Relation::kRankLimit;
  keys(first_);
  for (Frame& each : std::span(frames_).first(route.moves.size())) {
    if (each.passed == 0) continue;
    each.seen.reset();
    each.passed = each.steps_after = 0;
  }
}

template <class Use>
[[gnu::always_inline]] inline auto Search::with_key(const Lookup& lookup, const Use& use) const {
  const SetsByKey& sets = lookup.sets == nullptr ? *batch_ : *lookup.sets;
  if (lookup.key.size() == 1) return use(sets, &values_[lookup.key[0]]);
  u32 key[kMostColumns];
  key[0] = 0;
  for (size_t i = 0; i < lookup.key.size(); ++i) key[i] = values_[lookup.key[i]];
  return use(sets, key);
}

[[gnu::always_inline]] inline NumberSet Search::find(const Lookup& lookup) const {
  return with_key(lookup, [](const SetsByKey& sets, const u32* key) { return sets.find(key); });
}

inline bool Search::may_find(const Lookup& lookup) const {
  return with_key(lookup, [](const SetsByKey& sets, const u32* key) { return sets.may_have(key); });
}

inline bool Search::assign(const std::vector<Move::Target>& targets, const u32* numbers) {
  for (const Move::Target target : targets) {
    if (target.is_bound && values_[target.variable] != *numbers) return false;
    values_[target.variable] = *numbers++;
  }
  return true;
}

u32 Search::rank_of(const Atom& atom) const {
  u32 tuple[kMostColumns];
  for (size_t i = 0; i < atom.variables.size(); ++i) tuple[i] = values_[atom.variables[i]];
  return atom.relation->rank(tuple);
}

[[gnu::flatten, gnu::noinline]] bool Search::go(const Move* move) {
  ++steps_;
  for (;; ++move) {
    switch (move->kind) {
      case Move::Kind::Keys:
        return keys(move);
      case Move::Kind::Each:
        return each(move);
      case Move::Kind::Carry:
        if (!carry(move)) return false;
        break;
      case Move::Kind::Exists:
        if (exists(move) == move->negated) return false;
        break;
      case Move::Kind::Unpack:
        return unpack(move);
      case Move::Kind::Member:
        if (find(move->lookups[0]).contains(values_[move->targets[0].variable]) == move->negated)
          return false;
        break;
      case Move::Kind::AnyKey:
        if (move->lookups[0].sets->empty() != move->negated) return false;
        break;
      case Move::Kind::Call:
        return call(move);
      case Move::Kind::Fresh:
        return fresh(move);
      case Move::Kind::Limit:
        limit_ = rank_of(*move->atom);
        break;
      case Move::Kind::Below:
        if (rank_of(*move->atom) >= limit_) return false;
        break;
      case Move::Kind::Emit:
        return emit(move);
    }
  }
}

[[gnu::noinline]] bool Search::keys(const Move* move) {
  const SetsByKey& sets = move == first_ ? *batch_ : *move->lookups[0].sets;
  const Share share = move == first_ ? share_ : Share{0, sets.slot_count()};
  bool found = false;
  sets.any_of(share.from, share.to, [&](const u32* key, NumberSet) {
    found |= assign(move->targets, key) && go(move + 1);
    return found && move->once;
  });
  return found;
}

inline Span<Word> Search::own_slice(const Move* move, Span<Word> words) const {
  if (move != first_ + 1 || share_.slices == 1) return words;
  const size_t from = words.size * share_.slice / share_.slices;
  return {words.first + from, words.size * (share_.slice + 1) / share_.slices - from};
}

// It goes over the shortest set, which makes a join of relations with two columns worst-case
// optimal.
template <class Visit>
inline bool Search::any_common_word(const Move* move, const Visit& visit) {
  const NumberSet first = find(move->lookups[0]);
  if (move->lookups.size() + move->excluded.size() == 1) {
    for (const Word word : own_slice(move, first.words())) {
      if (word.bits != 0 && visit(word)) return true;
    }
    return false;
  }
  std::vector<NumberSet>& sets = frame(move).sets;
  sets.assign(1, first);
  for (size_t i = 1; i < move->lookups.size() && !sets[0].empty(); ++i) {
    sets.push_back(find(move->lookups[i]));
    if (sets.back().used < sets[0].used) std::swap(sets[0], sets.back());
  }
  if (sets[0].empty()) return false;
  for (const Lookup& lookup : move->excluded) sets.push_back(find(lookup));
  for (Word word : own_slice(move, sets[0].words())) {
    for (size_t i = 1; i < sets.size() && word.bits != 0; ++i) {
      const u32 bits = sets[i].bits(word.block);
      word.bits &= i < move->lookups.size() ? bits : ~bits;
    }
    if (word.bits != 0 && visit(word)) return true;
  }
  return false;
}

[[gnu::flatten, gnu::noinline]] bool Search::each(const Move* move) {
  u32& value = values_[move->targets[0].variable];
  // The innermost loop of most rules.
  const bool ends = move[1].kind == Move::Kind::Carry && move[2].kind == Move::Kind::Emit;
  // Most values may fail at once, which is then found out here.
  const Move& next = move[move[1].kind == Move::Kind::Fresh ? 2 : 1];
  const Lookup* const needed = ends || next.negated || next.lookups.empty() ||
                                       next.kind == Move::Kind::Keys ||
                                       next.kind == Move::Kind::AnyKey
                                   ? nullptr
                                   : next.lookups.data();
  bool found = false;
  any_common_word(move, [&](Word word) {
    for (; word.bits != 0; word.bits &= word.bits - 1) {
      value = word.first();
      if (needed != nullptr && !may_find(*needed)) continue;
      found |= ends ? carry(move + 1) && emit(move + 2) : go(move + 1);
      if (found && move->once) return true;
    }
    return false;
  });
  return found;
}

[[gnu::always_inline]] inline bool Search::carry(const Move* move) {
  carries_ = true;
  if (move->lookups.size() + move->excluded.size() == 1) {
    carried_ = own_slice(move, find(move->lookups[0]).words());
  } else {
    Array<Word>& words = frame(move).words;
    words.truncate(0);
    any_common_word(move, [&](Word word) { return words.push(word), false; });
    carried_ = {words.begin(), words.size()};
  }
  return carried_.size != 0;
}

[[gnu::noinline]] bool Search::exists(const Move* move) {
  if (move->lookups.size() + move->excluded.size() == 1) return !find(move->lookups[0]).empty();
  return any_common_word(move, [](Word) { return true; });
}

[[gnu::noinline]] bool Search::unpack(const Move* move) {
  bool found = false;
  for (Word word : find(move->lookups[0]).words()) {
    for (; word.bits != 0; word.bits &= word.bits - 1) {
      found |= assign(move->targets, (*move->rests)[word.first()]) && go(move + 1);
      if (found && move->once) return true;
    }
  }
  return found;
}

[[gnu::noinline]] bool Search::call(const Move* move) {
  u32 arguments[256];
  const std::vector<Variable>& variables = move->call->arguments;
  for (size_t i = 0; i < variables.size(); ++i) arguments[i] = values_[variables[i]];
  Array<u32>& results = frame(move).results;
  results.truncate(0);
  size_t rows = 0;
  try {
    rows = calls_.call(move->call->function, arguments, results);
  } catch (const Error&) {
    // Other searches may put together tuples that are never there at the same time.
    if (goal_ == Goal::Derive) throw;
  }
  bool found = false;
  for (size_t row = 0; row < rows && !(found && move->once); ++row) {
    found |= assign(move->targets, results.begin() + row * move->targets.size()) && go(move + 1);
  }
  return found;
}

// Remembering a partial match pays only if the moves after it take long, so it goes by what they
// have taken so far.
[[gnu::noinline]] bool Search::fresh(const Move* move) {
  Frame& own = frame(move);
  const Span<Word> carried = carried_;
  if (own.steps_after > worth_merging_ * own.passed && !is_new(move)) return false;
  const u64 before = steps_;
  const bool found = go(move + 1);
  ++own.passed;
  own.steps_after += steps_ - before;
  if (move->carries) carried_ = carried;
  return found;
}

// Of carried numbers, it leaves only the new.
bool Search::is_new(const Move* move) {
  Frame& own = frame(move);
  const auto width = static_cast<u32>(move->variables.size()) - !move->carries;
  if (!own.seen) own.seen.emplace(width, steps_);
  u32 key[kMostColumns] = {};
  for (size_t i = 0; i < move->variables.size(); ++i) key[i] = values_[move->variables[i]];
  if (!move->carries) return own.seen->add(key, Word::of(key[width])) != 0;
  own.words.truncate(0);
  for (const Word word : carried_) {
    const u32 bits = word.bits == 0 ? 0 : own.seen->add(key, word);
    if (bits != 0) own.words.push(Word{word.block, bits});
  }
  if (!own.words.empty()) carried_ = {own.words.begin(), own.words.size()};
  return !own.words.empty();
}

bool Search::emit(const Move* move) {
  const std::vector<Variable>& variables = move->atom->variables;
  const size_t width = variables.size() - 1;
  u32 differences = !has_key_;
  for (size_t i = 0; i < width; ++i) {
    differences |= key_[i] ^ values_[variables[i]];
    key_[i] = values_[variables[i]];
  }
  if (differences != 0) {
    const bool compares = goal_ == Goal::Derive || goal_ == Goal::Suspect;
    known_ = compares ? move->atom->relation->all().find(key_) : NumberSet{};
    place_ = nullptr;
    has_key_ = true;
  }
  steps_ += carries_ ? carried_.size : 0;
  Word single = Word::of(values_[variables[width]]);
  const u32 unknown = goal_ == Goal::Suspect ? 0 : ~u32{0};
  for (const Word word : carries_ ? carried_ : Span<Word>{&single, 1}) {
    if (word.bits == 0) continue;
    if (counts_) matches_ += word.count();
    const u32 bits = word.bits & (known_.bits(word.block) ^ unknown);
    if (bits == 0) continue;
    if (place_ == nullptr) place_ = &heads_->place(key_);
    heads_->add(*place_, {word.block, bits});
  }
  return true;
}

}  // namespace hf::datalog
