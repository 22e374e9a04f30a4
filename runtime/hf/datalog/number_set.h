// A set of 32-bit numbers, as a sparse bitmap: numbers that lie close together share a word, and
// are united, intersected and subtracted 32 at a time.
#pragma once

#include "hf/state/array.h"

namespace hf::datalog {

// Those of the numbers from 32 * block on whose bits are set.
struct Word {
  u32 block, bits;

  static Word of(u32 number) { return {number / 32, u32{1} << number % 32}; }
  u32 first() const { return block * 32 + __builtin_ctz(bits); }
  // Without a call, on processors that lack the instruction.
  u32 count() const {
    const u32 pairs = bits - (bits >> 1 & 0x55555555);
    const u32 nibbles = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
    return ((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
  }
  void for_each(const auto& visit) const {
    for (Word rest = *this; rest.bits != 0; rest.bits &= rest.bits - 1) visit(rest.first());
  }
};

// Refers to a set that lies in a SetsByKey. A few words are a plain list, and more a hash table. In
// both, a word without bits is a free place.
struct NumberSet {
  static constexpr u32 kLongestList = 3;  // As a size class.

  Word* first;
  u32 used;        // How many words have bits.
  u32 size_class;  // There are 2^size_class places.
  u64 salt;

  bool empty() const { return used == 0; }
  bool is_list() const { return size_class <= kLongestList; }
  u32 mask() const { return (u32{1} << size_class) - 1; }
  // Some may have no bits.
  Span<Word> words() const { return {first, is_list() ? used : size_t{mask()} + 1}; }

  // Filling a large table in the order of another with the same hash would take quadratic time.
  u32 home(u32 block) const {
    constexpr u32 kLargestUnsalted = 8;
    const u64 hash = size_class <= kLargestUnsalted ? mix(0, block) : mix(mix(salt, block), 0);
    return static_cast<u32>(hash >> (64 - size_class));
  }
  // For a hash table: the block's word, or the free place that it would take.
  Word& hashed(u32 block) const {
    u32 at = home(block);
    while (first[at].block != block && first[at].bits != 0) at = (at + 1) & mask();
    return first[at];
  }
  Word* find(u32 block) const {
    if (!is_list()) {
      Word& word = hashed(block);
      return word.bits == 0 ? nullptr : &word;
    }
    for (Word& word : words()) {
      if (word.block == block) return &word;
    }
    return nullptr;
  }

  [[gnu::always_inline]] u32 bits(u32 block) const {
    if (size_class == 0) return used != 0 && first->block == block ? first->bits : 0;
    if (!is_list()) return hashed(block).bits;
    // Two words at a time, and without a branch that depends on where the block is.
    using Numbers = u32 __attribute__((vector_size(16), aligned(4), may_alias));
    using Words = u64 __attribute__((vector_size(16)));
    Words found = {};
    for (u32 at = 0; at <= mask(); at += 2) {
      const Numbers two = *reinterpret_cast<const Numbers*>(first + at);
      found |= reinterpret_cast<Words>(two == block) & reinterpret_cast<Words>(two) >> 32;
    }
    return static_cast<u32>(found[0] | found[1]);
  }
  bool contains(u32 number) const { return (bits(number / 32) >> number % 32 & 1) != 0; }
};

}  // namespace hf::datalog
