// A map from keys, which are tuples of numbers, to sets of numbers. It is the one structure under
// relations, their indexes, their changes and their ranks.
//
// Keys of one number that lie close together index an array; any others, a hash table. A set of one
// word lies beside its key, and larger ones in an arena. No key has an empty set.
#pragma once

#include "hf/datalog/number_set.h"

namespace hf::datalog {

inline constexpr u32 kMostColumns = 32;

class SetsByKey {
 public:
  // Maps that are filled from each other need different seeds.
  SetsByKey(u32 width, u64 seed) : width_(width), salt_(mix(mix(seed, 1), 0)) {}

  u32 width() const { return width_; }
  bool empty() const { return keys_ == 0; }
  size_t keys() const { return keys_; }
  // Of all sets together.
  size_t size() const { return size_; }
  // No set has had more words.
  u32 longest() const { return longest_; }
  size_t bytes() const { return slots_.bytes() + arena_.bytes(); }

  // It lasts until the next change.
  [[gnu::always_inline]] NumberSet find(const u32* key) const {
    if (direct_) {
      const u32 at = only(key) - base_;
      return at < capacity_ ? view(direct(at)) : NumberSet{};
    }
    return view(head_of(hashed(key)));
  }

  void prefetch(const u32* key) const {
    if (!direct_) return fetch_ahead(slot(home(key))), fetch_ahead(marks() + home(key));
    if (only(key) - base_ < capacity_) fetch_ahead(&direct(only(key) - base_));
  }

  // A quick test, which a few keys pass that are not there.
  [[gnu::always_inline]] bool may_have(const u32* key) const {
    if (direct_) return only(key) - base_ < capacity_ && !is_free(direct(only(key) - base_));
    const size_t bit = hash(key) >> (shift_ - 3);
    return (marks()[bit / 8] >> bit % 8 & 1) != 0;
  }

  // Where a key's set lies, until another key is placed. A new one must be added to at once.
  [[gnu::always_inline]] Word& place(const u32* key) {
    if (direct_ && only(key) - base_ >= capacity_) return place_new(key);
    Word& head = direct_ ? direct(only(key) - base_) : head_of(hashed(key));
    return is_free(head) ? place_new(key) : head;
  }
  // Gives the bits that are new.
  [[gnu::always_inline]] u32 add(Word& head, Word word) {
    if (is_free(head)) head.block = word.block;
    Word* const found = head.block == word.block ? &head : view(head).find(word.block);
    if (found == nullptr) {
      add_word(head, word);
    } else {
      word.bits &= ~found->bits;
      found->bits |= word.bits;
    }
    size_ += word.count();
    return word.bits;
  }
  u32 add(const u32* key, Word word) { return add(place(key), word); }
  // Gives the bits that were there.
  u32 remove(const u32* key, Word word);

  // Adds what produce(put) gives to put(key, word). In a large map each waits for a few more, so
  // that their cache misses overlap.
  void add_each(const auto& produce) {
    constexpr size_t kDelay = 16, kCachedBytes = 1 << 20;
    struct {
      u32 key[kMostColumns];
      Word word;
    } waiting[kDelay];
    size_t count = 0;
    const auto add_at = [&](size_t i) { add(waiting[i % kDelay].key, waiting[i % kDelay].word); };
    produce([&](const u32* key, Word word) {
      if (slots_.bytes() <= kCachedBytes) return void(add(key, word));
      prefetch(key);
      if (count >= kDelay) add_at(count);
      for (u32 i = 0; i < width_; ++i) waiting[count % kDelay].key[i] = key[i];
      waiting[count++ % kDelay].word = word;
    });
    for (size_t i = count > kDelay ? count - kDelay : 0; i < count; ++i) add_at(i);
  }
  // Says that it will have at least so many.
  void expect_keys(size_t count);
  void add_all(const SetsByKey& other);
  void remove_all(const SetsByKey& other);
  void clear();
  // Closes the gaps in the arena, if they are much of it.
  void compact();

  // Keys lie in slots, of which some are free.
  size_t slot_count() const { return empty() ? 0 : direct_ ? highest_ - lowest_ + 1 : capacity_; }
  // Calls visit(key, set) for those in a range of slots, until it gives true. Gives whether it did.
  bool any_of(size_t from, size_t to, const auto& visit) const {
    for (size_t at = from; at < to; ++at) {
      const u32 number = static_cast<u32>(lowest_ + at);
      const u32* const key = direct_ ? &number : slot(at);
      Word& head = direct_ ? direct(number - base_) : head_of(key);
      if (!is_free(head) && visit(key, view(head))) return true;
    }
    return false;
  }
  void for_each(const auto& visit) const {
    any_of(0, slot_count(), [&](const u32* key, NumberSet set) { return visit(key, set), false; });
  }
  void for_each_word(const auto& visit) const {
    for_each([&](const u32* key, NumberSet set) {
      for (const Word word : set.words()) {
        if (word.bits != 0) visit(key, word);
      }
    });
  }
  // Calls visit(tuple) with each key followed by each of its numbers.
  void for_each_tuple(const auto& visit) const {
    u32 tuple[kMostColumns + 1];
    for_each([&](const u32* key, NumberSet set) {
      for (u32 i = 0; i < width_; ++i) tuple[i] = key[i];
      for (const Word word : set.words()) {
        word.for_each([&](u32 number) { tuple[width_] = number, visit(tuple); });
      }
    });
  }

 private:
  // A head is a set's only word. Or, if the top of `block` has a size class, the rest of `block`
  // says how many words are used, and `bits` is half their offset in the arena.
  static constexpr u32 kClassShift = 27;
  static bool is_free(Word head) { return (head.block | head.bits) == 0; }
  [[gnu::always_inline]] NumberSet view(Word& head) const {
    const u32 size_class = head.block >> kClassShift;
    if (size_class == 0) return {&head, head.bits != 0, 0, 0};
    return {&arena_[size_t{head.bits} * 2], head.block % (1U << kClassShift), size_class, salt_};
  }

  u32 only(const u32* key) const { return width_ == 0 ? 0 : key[0]; }
  Word& direct(size_t at) const { return reinterpret_cast<Word*>(slots_.data())[at]; }
  u32* slot(size_t at) const { return reinterpret_cast<u32*>(slots_.data()) + at * (width_ + 2); }
  Word& head_of(const u32* slot) const {
    return *reinterpret_cast<Word*>(const_cast<u32*>(slot) + width_);
  }
  // After a hash table's slots comes a byte for each, with a bit for each key that it is the home
  // of. A key that goes leaves its bit.
  u8* marks() const { return reinterpret_cast<u8*>(slot(capacity_)); }
  u64 hash(const u32* key) const {
    u64 sum = salt_;
    for (u32 i = 0; i < width_; ++i) sum = mix(sum, key[i]);
    return mix(sum, 0);
  }
  size_t home(const u32* key) const { return hash(key) >> shift_; }
  // The key's slot, or the free one that it would take.
  u32* hashed(const u32* key) const {
    for (size_t at = home(key);; at = (at + 1) & (capacity_ - 1)) {
      u32* const found = slot(at);
      u32 differences = 0;
      for (u32 i = 0; i < width_; ++i) differences |= found[i] ^ key[i];
      if (differences == 0 || is_free(head_of(found))) return found;
    }
  }

  Word& place_new(const u32* key);
  Word& occupy(const u32* key);
  void make_room(size_t keys, u32 lowest, u32 highest);
  void vacate(u32* slot);
  void add_word(Word& head, Word word);
  void remove_word(Word& head, Word& word);
  void move_set(Word& head, u32 size_class);

  u32 width_;
  u64 salt_;
  // Until the first key comes, it is an array without slots.
  bool direct_ = true;
  u32 base_ = 0, shift_ = 0;
  u32 lowest_ = 0, highest_ = 0;  // Of the first numbers of all keys so far.
  u32 longest_ = 1;
  size_t capacity_ = 0, keys_ = 0, size_ = 0;
  Block slots_;
  Array<Word> arena_;
  Array<Array<u32>> unused_;  // By size class.
  size_t unused_words_ = 0;
};

}  // namespace hf::datalog
