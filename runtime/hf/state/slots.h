// The index of a hash table, which knows hashes and entry numbers but no types.
//
// A slot holds the high half of a hash above an entry's number plus one; zero is empty. Probing is
// linear from the hash's top bits, so growing is one sequential pass that reads no key.
#pragma once

#include "hf/state/array.h"

namespace hf {

// How many entries so many slots may serve. If `sparse`, an index that fits the cache stays mostly
// empty, since there a mispredicted probe is the whole cost.
size_t most_entries(size_t slots, bool sparse);
// Throws if entries' numbers would not fit a slot.
void check_slot_count(size_t slots);

class Slots {
 public:
  static u64 make(u64 hash, u32 id) { return (hash >> 32 << 32) | (id + 1); }
  static u32 id_in(u64 slot) { return static_cast<u32>(slot) - 1; }
  static bool may_hold(u64 slot, u64 hash) { return (slot ^ hash) >> 32 == 0; }

  size_t bytes() const { return block_.bytes(); }
  // Makes room for so many entries in all.
  void reserve(size_t count) {
    if (count > limit_) [[unlikely]]
      grow(count);
  }

  // A copy of what probing needs, which a loop can keep in registers. It lasts until reserve().
  struct View {
    u64* slots;
    size_t mask, shift;

    u64* home(u64 hash) const { return slots + (hash >> shift); }
    u64* next(u64* slot) const { return slots + ((slot + 1 - slots) & mask); }
    // From `slot` on, the first that is empty or may hold the hash.
    u64* probe(u64* slot, u64 hash) const {
      while (*slot != 0 && !may_hold(*slot, hash)) slot = next(slot);
      return slot;
    }
  };

  // These need a reserve() first.
  View view() const { return {reinterpret_cast<u64*>(block_.data()), mask_, shift_}; }
  void place(u64 slot);
  void vacate(u64* slot);
  // Gives an entry another number.
  void renumber(u64 hash, u32 id, u32 new_id);

  // Empties every slot, at a cost that follows `used`, the number that were full.
  void clear(size_t used);

 private:
  void grow(size_t count);

  Block block_;
  size_t mask_ = 0, shift_ = 0, limit_ = 0;
};

// Whether these are different places among so many.
bool are_places(Span<u32> places, size_t count);

// Spreads out the entries, of which the last gaps.size are zeros, so that those come to lie at the
// gaps, which must be places.
void open_gaps(Span<u32> gaps, Span<char> entries, size_t entry_bytes, Slots& slots);

}  // namespace hf
